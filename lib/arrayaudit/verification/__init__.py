"""`arrayaudit verify`: check a run against its stored predictions, the code and the reference."""
