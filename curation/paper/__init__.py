"""Reads the results that a paper or a README claims."""
