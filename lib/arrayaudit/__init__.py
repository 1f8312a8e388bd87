"""Microarray cancer-classification papers, rerun as published and leak-free."""

from arrayaudit.lazy import lazy_names

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "Dataset": "datasets",
    "load_dataset": "datasets",
    "read_expression": "datasets.reading.read",
    "loo_svm_predict": "methods.loo",
    "GSPSelector": "methods.gsp.search",
    "EnsembleNetClassifier": "methods.ensemble.classifier",
    "MGANFBClassifier": "methods.mgan_fb.classifier",
    "PanelClassifier": "methods.panel.classifier",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
