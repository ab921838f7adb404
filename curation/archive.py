"""A task as one file: a gzipped tar of manifest.json, card.md and task/."""

import gzip
import io
import os
import shutil
import stat
import tarfile
import tempfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel, ValidationError

from curation.register import add_folder
from runner.control.seals import open_sealed
from runner.store import Store
from runner.store.tasks import TaskRecord
from tasks.errors import BadInput
from tasks.tree import content_hash, walk
from tasks.units import show_size

MAX_ENTRIES = 1_000_000
MAX_DEPTH = 64
MAX_RATIO = 200
"""How many times its own size an archive may unpack to, once past FREE_ALLOWANCE."""
FREE_ALLOWANCE = 256 * 2**20
_MAX_SMALL_FILE = 2**20
_MANIFEST, _CARD, _TASK = "manifest.json", "card.md", "task"


class Manifest(BaseModel):
    format: Literal[1] = 1
    name: str
    hash: str


def is_archive(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


def export_task(store: Store, record: TaskRecord, file: Path) -> None:
    """The same task always gives the same bytes. The archive holds the test labels."""
    folder = open_sealed(store.home, record).path
    if file.exists():
        raise BadInput(f"{file} exists. Remove it, or choose another name.")
    texts = {_MANIFEST: Manifest(name=record.name, hash=record.hash).model_dump_json().encode()}
    if (card := store.home.card(record.hash)).exists():
        texts[_CARD] = card.read_bytes()
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".assay-") as scratch:
        with (
            Path(scratch, "archive").open("wb") as raw,
            gzip.GzipFile("", "wb", 6, raw, mtime=0) as packed,
            tarfile.open(fileobj=packed, mode="w") as tar,
        ):
            for name, text in texts.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(text)
                tar.addfile(entry, io.BytesIO(text))
            for path, mode in sorted(walk(folder)):
                _pack(tar, path, mode, f"{_TASK}/{path.relative_to(folder)}")
        Path(scratch, "archive").replace(file)


def _pack(tar: tarfile.TarFile, path: Path, mode: int, name: str) -> None:
    entry = tarfile.TarInfo(name)
    entry.mode = 0o755 if mode & stat.S_IXUSR else 0o644
    if stat.S_ISREG(mode):
        entry.size = path.stat().st_size
        with path.open("rb") as content:
            tar.addfile(entry, content)
        return
    entry.type = tarfile.SYMTYPE if stat.S_ISLNK(mode) else tarfile.DIRTYPE
    entry.linkname = str(path.readlink()) if entry.issym() else ""
    tar.addfile(entry)


def import_task(store: Store, file: Path) -> TaskRecord:
    """The task arrives unverified: a baseline holds only for the machine that measured it."""
    with tempfile.TemporaryDirectory(dir=store.home.path, prefix="adding-") as scratch:
        root = Path(scratch)
        try:
            _unpack(file, root)
            manifest = Manifest.model_validate_json((root / _MANIFEST).read_bytes())
        except (ValidationError, FileNotFoundError):
            raise _refusal(file, "has no manifest that this version of assay can read") from None
        except (
            tarfile.TarError,
            gzip.BadGzipFile,
            EOFError,
            zlib.error,
            RecursionError,
            ValueError,
        ):
            raise _refusal(file, "is cut short, damaged, or not an archive of a task") from None
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise _refusal(file, "has two entries for one path") from None
        if not (root / _TASK).is_dir() or content_hash(root / _TASK) != manifest.hash:
            raise _refusal(file, "was changed: its content does not match its hash")
        record = add_folder(store, root / _TASK)
        if (root / _CARD).is_file() and not store.home.card(record.hash).exists():
            (root / _CARD).replace(store.home.card(record.hash))
        return record


class _Unzipper(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        """tarfile reads a header whole, however long the archive says that it is."""
        if size is None or not 0 <= size <= _MAX_SMALL_FILE:
            raise tarfile.ReadError
        return super().read(size)


def _unpack(file: Path, root: Path) -> None:
    # A third, because the store takes a copy, and the disk should not end up full.
    room = shutil.disk_usage(root).free // 3
    allowed = min(max(FREE_ALLOWANCE, MAX_RATIO * file.stat().st_size), room)
    links = []
    with _Unzipper(file) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
        for count, entry in enumerate(tar, start=1):
            if count > MAX_ENTRIES:
                raise _refusal(file, f"has over {MAX_ENTRIES:,} entries")
            if entry.offset_data + entry.size > allowed:
                raise _refusal(file, f"unpacks to over {show_size(allowed)}, the limit for it here")
            path = root / _checked_name(file, entry)
            path.parent.mkdir(parents=True, exist_ok=True)
            if entry.issym():
                links.append((path, entry.linkname))
            elif entry.isdir():
                path.mkdir(exist_ok=True)
            elif content := tar.extractfile(entry):
                with path.open("xb") as target:
                    shutil.copyfileobj(content, target)
                path.chmod(0o755 if entry.mode & stat.S_IXUSR else 0o644)
    # Every parent is a real folder by now, so nothing is ever written through a link.
    for path, destination in links:
        path.symlink_to(destination)


def _checked_name(file: Path, entry: tarfile.TarInfo) -> str:
    parts = PurePosixPath(entry.name).parts
    is_file = entry.isreg() and not entry.issparse()
    if entry.name in (_MANIFEST, _CARD) and is_file and entry.size <= _MAX_SMALL_FILE:
        return entry.name
    if parts[:1] != (_TASK,) or ".." in parts or (len(parts) == 1 and not entry.isdir()):
        raise _refusal(file, f"has the entry {entry.name!r:.80}, which lies outside task/")
    if (
        len(parts) > MAX_DEPTH
        or len(entry.name) > 2000
        or any(len(os.fsencode(part)) > 255 for part in parts)
    ):
        raise _refusal(file, f"has a path that is too long, or over {MAX_DEPTH} levels deep")
    if not (is_file or entry.isdir() or entry.issym()):
        raise _refusal(file, f"has {entry.name!r:.80}, which is not a file, a folder or a link")
    return entry.name


def _refusal(file: Path, what: str) -> BadInput:
    return BadInput(
        f"{file} {what}. Nothing was imported. Export it again with `assay task export`."
    )
