"""Brings in a repository at one commit, and keeps track of the repairs to it."""
