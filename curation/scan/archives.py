"""The files inside archives, compressed streams and git's objects. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import os
import re
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import zstandard

from curation.scan.blobs import Blob

_GIT_SECONDS = 600
_LOOSE_OBJECT = re.compile(rb"(blob|tree|commit|tag) \d+\0")
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: zstandard.ZstdDecompressor().stream_reader(
        stream, read_across_frames=True
    ),
}


def members(blob: Blob) -> Iterator[Blob] | None:
    """None unless this is a container. Zip files are the caller's, since many formats are zips."""
    head = blob.head
    for magic, opener in _COMPRESSIONS.items():
        if head.startswith(magic):
            return iter([blob.member(blob.place.inside("", "archive"), opener(blob.stream()))])
    if head[257:262] == b"ustar":
        return _of_tar(blob)
    if head.startswith((b"PACK\0\0\0", b"# v2 git bundle", b"# v3 git bundle")):
        return _of_pack(blob)
    if head[:2] in (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda"):
        return _of_zlib(blob)
    return None


def of_zip(blob: Blob, archive: zipfile.ZipFile, is_archive: bool) -> Iterator[Blob]:
    locked = 0
    for entry in archive.infolist():
        if entry.flag_bits & 1:
            locked += 1
        elif not entry.is_dir():
            place = blob.place.inside(entry.filename, "archive") if is_archive else blob.place
            with archive.open(entry) as stream:
                member = blob.member(place, stream)
                member.label = entry.filename.removesuffix(".npy")
                yield member
    if locked:
        raise ValueError(f"{locked} files in it have a password")


def _of_tar(blob: Blob) -> Iterator[Blob]:
    with tarfile.open(fileobj=blob.stream(), mode="r|", bufsize=2**18) as archive:
        for entry in archive:
            blob.allowance.enter()
            if entry.isfile():
                place = blob.place.inside(entry.name, "archive")
                yield blob.member(place, archive.extractfile(entry))


class _Inflated:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._inflater = stream, zlib.decompressobj()

    def read(self, count: int) -> bytes:
        while not self._inflater.eof:
            packed = self._inflater.unconsumed_tail or self._stream.read(2**16)
            if (data := self._inflater.decompress(packed, count)) or not packed:
                return data
        return b""


def _of_zlib(blob: Blob) -> Iterator[Blob] | None:
    """A loose git object, or a compressed joblib file."""
    try:
        start = zlib.decompressobj().decompress(blob.head[:4096], 64)
    except zlib.error:
        return None
    stream = _Inflated(blob.stream())
    loose = _LOOSE_OBJECT.match(start)
    if loose is None:
        return iter([blob.member(blob.place, stream)])
    stream.read(loose.end())
    return iter(
        [] if loose[1] == b"tree" else [blob.member(blob.place.inside("", "git_history"), stream)]
    )


class _Slice:
    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream, self.left = stream, size

    def read(self, count: int) -> bytes:
        data = self._stream.read(min(count, self.left))
        self.left = self.left - len(data) if data else 0
        return data


def _of_pack(blob: Blob) -> Iterator[Blob]:
    """Every object, reachable or not. Git runs in a new repository, with nobody's settings."""
    with blob.on_disk() as path, tempfile.TemporaryDirectory(prefix="assay-") as folder:
        variables = {"PATH": os.environ.get("PATH", ""), "GIT_DIR": folder, "HOME": folder}
        variables |= {"GIT_CONFIG_NOSYSTEM": "1"}
        _import_pack(path, blob.head.find(b"PACK\0\0\0"), variables)
        listing = ["git", "cat-file", "--batch-all-objects", "--unordered", "--batch"]
        with subprocess.Popen(
            listing, env=variables, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as git:
            try:
                yield from _objects(blob, git.stdout or io.BytesIO())
            finally:
                git.kill()


def _import_pack(path: Path, start: int, variables: dict[str, str]) -> None:
    with path.open("rb", buffering=0) as pack:
        pack.seek(start)
        for command in (["init", "-q", "--bare"], ["index-pack", "--stdin"]):
            done = subprocess.run(
                ["git", *command],
                env=variables,
                stdin=pack,
                capture_output=True,
                timeout=_GIT_SECONDS,
                check=False,
            )
            if done.returncode:
                raise ValueError(f"git says {done.stderr.decode(errors='replace').strip():.100}")


def _objects(blob: Blob, output: IO[bytes]) -> Iterator[Blob]:
    while header := output.readline().split():
        name, kind, size = header
        content = _Slice(output, int(size))
        if kind != b"tree":
            yield blob.member(blob.place.inside(name[:12].decode(), "git_history"), content)
        while content.left:
            blob.allowance.spend(len(content.read(2**20)))
        output.read(1)
