"""Writing and removing files so that a crash, or an agent's odd tree, does no harm."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path


def write_atomically(file: Path, text: str) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(file)


def remove_tree(folder: Path) -> None:
    """Also removes folders without permissions, and trees too deep for `shutil`."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if folder.exists() and not folder.is_symlink():
            subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True, check=False)
        subprocess.run(["rm", "-rf", "--", folder], capture_output=True, check=False)


def sync_tree(folder: Path) -> None:
    """Return once the tree would survive a power cut."""
    paths = [folder.parent]
    for parent, _, names in os.walk(folder):
        paths += [Path(parent), *(Path(parent, name) for name in names)]
    if len(paths) > 200:
        os.sync()
        return
    for path in paths:
        if not path.is_symlink():
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
