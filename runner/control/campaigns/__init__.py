"""Campaigns: one file that describes many runs."""
