"""What `analyze` and `predict` are made of: checks, counts, and saved models."""
