"""From evidence to conclusions. Knows no store and no sandbox."""
