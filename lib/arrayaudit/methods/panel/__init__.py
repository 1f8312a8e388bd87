"""Our own method: a small gene panel with calibrated probabilities."""
