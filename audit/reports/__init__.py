"""Results as text, files and a page."""
