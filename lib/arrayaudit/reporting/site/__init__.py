"""The pages of a run, and of a user's analysis. They open offline, and hold no script."""
