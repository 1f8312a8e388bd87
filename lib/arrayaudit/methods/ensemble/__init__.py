"""The bagged ensemble of neural networks (Liu et al. 2004)."""
