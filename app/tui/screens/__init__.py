"""One module for each screen. A screen reads the store, and calls what the commands call."""
