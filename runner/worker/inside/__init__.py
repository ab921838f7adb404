"""Programs that run inside a sandbox, on the task's Python. They import nothing of assay."""

from pathlib import Path

FOLDER = Path(__file__).parent
