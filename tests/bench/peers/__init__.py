"""Other programs' ways to do what is timed."""
