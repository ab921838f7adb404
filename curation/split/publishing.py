"""Moves a finished split into its folder: all of it or none, and over nothing unasked."""

import filecmp
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tasks.errors import BadInput
from tasks.tree import content_hash


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """An empty folder on the same disk as `out`. A failure leaves no trace of either."""
    if out.exists() and not out.is_dir():
        raise BadInput(f"--out {out} is a file. Give a folder.")
    created = [folder for folder in (out, *out.parents) if not folder.exists()]
    out.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(prefix=".split-", dir=out))
    try:
        (work / "new").mkdir()
        yield work / "new"
    finally:
        shutil.rmtree(work, ignore_errors=True)
        for folder in created:
            with suppress(OSError):
                folder.rmdir()


def entries(stage: Path) -> list[str]:
    """What the split owns. Other files in data/ are the maintainer's."""
    return sorted(str(path.relative_to(stage)) for path in stage.glob("*/*"))


def publish(
    stage: Path, out: Path, earlier: Sequence[str], replace: bool, sources: Sequence[Path]
) -> None:
    new = [*entries(stage), "split.json"]
    owned = [name for name in dict.fromkeys([*new, *earlier]) if _is_taken(out / name)]
    for name in owned:
        for source in sources:
            if source.resolve().is_relative_to((out / name).resolve()):
                raise BadInput(f"The split would replace its own source, {source}. Move that away.")
    differing = [name for name in owned if not _same(stage / name, out / name)]
    if differing and not replace:
        raise BadInput(
            f"{out / differing[0]} exists already. "
            "Choose another --out, or give --replace to replace the split that is there."
        )
    moves = [(out / name, stage.parent / "old" / name) for name in owned]
    _move_all(moves + [(stage / name, out / name) for name in new])
    for name in earlier:
        with suppress(OSError):
            (out / name).parent.rmdir()


def _is_taken(path: Path) -> bool:
    return path.is_symlink() or path.is_file() or (path.is_dir() and any(path.iterdir()))


def _same(new: Path, old: Path) -> bool:
    if new.is_dir() and old.is_dir():
        return content_hash(new) == content_hash(old)
    return new.is_file() and old.is_file() and filecmp.cmp(new, old, shallow=False)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, destination in moves:
            destination.parent.mkdir(parents=True, exist_ok=True)
            source.rename(destination)
            done.append((source, destination))
    except BaseException:
        for source, destination in reversed(done):
            destination.rename(source)
        raise
