"""The papers' methods and their rivals, as scikit-learn estimators."""
