"""Microarray cancer-classification papers, rerun as published and leak-free."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "Dataset": "datasets",
    "load_dataset": "datasets",
    "loo_svm_predict": "methods.loo",
    "GSPSelector": "methods.gsp.search",
    "EnsembleNetClassifier": "methods.ensemble.classifier",
    "MGANFBClassifier": "methods.mgan_fb.classifier",
    "PanelClassifier": "methods.panel.classifier",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'arrayaudit' has no attribute {name!r}")
    return getattr(import_module(f"arrayaudit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
