"""Writing and removing files so that a crash, or an agent's odd tree, does no harm."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path


def write_atomically(file: Path, text: str) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(file)


def remove_tree(path: Path) -> None:
    """Delete a file or a folder, however it is locked or nested. Links are not followed."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, "--", path], capture_output=True, check=False)


def sync_tree(folder: Path) -> None:
    """Return once the tree would survive a power cut."""
    paths = [folder.parent]
    for parent, _, names in os.walk(folder):
        paths += [Path(parent), *(Path(parent, name) for name in names)]
    if len(paths) > 200:
        os.sync()
    else:
        sync_paths(paths)


def sync_paths(paths: Iterable[Path]) -> None:
    for path in paths:
        if not path.is_symlink():
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
