"""Looks for ways to the test labels in all that an agent can see."""

from curation.scan.accepting import accept
from curation.scan.fixing import apply_fix
from curation.scan.scanning import scan

__all__ = ["accept", "apply_fix", "scan"]
