"""Panes that draw lines of text. They know nothing of the store."""
