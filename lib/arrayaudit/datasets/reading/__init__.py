"""Read a user's own matrix and labels. docs/your_files.md gives the rules."""
