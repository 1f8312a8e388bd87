"""What `arrayaudit reproduce` is made of: a checked plan, a kernel, and a folder for outputs."""
