"""The catalogue of studies, their download and their readers."""

from arrayaudit.datasets.dataset import Dataset
from arrayaudit.datasets.load import Datasets, load_dataset, load_datasets

__all__ = ["Dataset", "Datasets", "load_dataset", "load_datasets"]
