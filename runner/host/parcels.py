"""Folders as tar streams. Snapshots hold whatever links an agent made, so none is ever followed."""

import os
import shutil
import stat
import tarfile
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from runner.files import remove_tree, sync_tree
from tasks.errors import InfrastructureError


def pack(stream: IO[bytes], folder: Path, without: Collection[str] = ()) -> None:
    """`without` names paths, relative to the folder, that stay behind with all that they hold."""

    def chosen(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if member.name in without else member

    with tarfile.open(fileobj=stream, mode="w|") as archive:
        for entry in sorted(folder.iterdir()) if folder.is_dir() else []:
            archive.add(entry, entry.name, filter=chosen)


@contextmanager
def unpacked(stream: IO[bytes], beside: Path) -> Iterator[Path]:
    """A private folder in `beside`, whole and on disk. What is not moved out of it is removed."""
    beside.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=beside, prefix=".arriving-"))
    try:
        _unpack(stream, folder)
        sync_tree(folder)
        yield folder
    finally:
        remove_tree(folder)


def _unpack(stream: IO[bytes], root: Path) -> None:
    folders, files = {PurePosixPath()}, set()
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            name = PurePosixPath(member.name)
            if name.parent not in folders or name.name in ("", ".."):
                raise InfrastructureError(f"{member.name!r:.80} would land outside its folder.")
            target = root / name
            if member.isdir():
                target.mkdir()
                folders.add(name)
            elif member.issym():
                target.symlink_to(member.linkname)
            elif member.islnk() and member.linkname in files:
                target.hardlink_to(root / member.linkname)
            elif member.isfile() and (content := archive.extractfile(member)):
                with target.open("xb") as file:
                    shutil.copyfileobj(content, file, 2**20)
                target.chmod(0o755 if member.mode & stat.S_IXUSR else 0o644)
                os.utime(target, (member.mtime, member.mtime))
                files.add(member.name)
