"""MGAN-FB (Zeng et al. 2025) and the classifiers it was compared with."""
