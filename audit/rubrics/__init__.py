"""Weighted trees of requirements, in PaperBench's format, and their grades."""
