"""The built-in check and rubric tasks. They need only Python, and their data is generated.

Each is a package here. Its files are copied as they are, and its `write_data` adds the rest.
"""

import importlib
import random
from pathlib import Path

NAMES = (
    "check-dataset",
    "check-training",
    "check-debugging",
    "check-model",
    "check-api",
    "check-performance",
    "rubric-shrinkage",
)


def write(name: str, destination: Path) -> None:
    package = name.replace("-", "_")
    source = Path(__file__).parent / package
    for file in source.rglob("*"):
        if file.is_file() and file.name != "__init__.py" and file.suffix != ".pyc":
            target = destination / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.read_bytes())
    importlib.import_module(f"{__name__}.{package}").write_data(destination, random.Random(name))
