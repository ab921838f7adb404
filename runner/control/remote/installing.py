"""Putting the worker on a host: this very code, and the versions of its libraries that run here.

Each goes into a folder named by a hash, so it travels once, and an upgrade disturbs no live run.
"""

import hashlib
import io
import json
import shlex
import sys
import tarfile
from collections.abc import Callable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import IO

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import runner
from runner.control.remote import access
from runner.host.options import HostOptions
from runner.sandbox import travel
from tasks.errors import InfrastructureError

_PACKAGES = ("runner", "audit", "tasks")
_ONLY_BESIDE_THE_STORE = {"fonttools", "pyarrow", "rich", "scipy", "sqlite-utils", "textual"}
_FACTS = (
    "import json, platform, sys; assert sys.version_info >= (3, 11); "
    'print("facts", json.dumps({"executable": sys.executable, "machine": platform.machine(), '
    '"python": "%d.%d" % sys.version_info[:2], "libc": platform.libc_ver()[1]}))'
)
_LOADS = "import numpy, psutil, pydantic_core"
_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"


def service_script(options: HostOptions, absent_status: int) -> str:
    libraries, code = f"worker/{_libraries_name()}", f"worker/{_code_name()}"
    return (
        f"cd {shlex.quote(options.folder)} && test -e {libraries}/ready -a -e {code}/ready"
        f' || exit {absent_status}; PYTHONPATH="$PWD/{code}"'
        f' exec "$PWD/{libraries}/bin/python" -P -m runner.host .'
    )


def install(options: HostOptions, progress: Callable[[str], None]) -> None:
    if _is_absent(options, _libraries_name()):
        facts = _find_python(options)
        venv = f"{shlex.quote(facts['executable'])} -m venv"
        progress("Copying the worker's libraries.")
        copy = f"{venv} --without-pip . && tar -xof - && bin/python -c '{_LOADS}'"
        if not travel.fits(facts) or _fill(options, _libraries_name(), copy, _pack_libraries):
            progress("They do not fit that machine, so pip installs the same versions there.")
            pins = shlex.join(f"{d.name}=={d.version}" for d in _libraries())
            fetch = f"{venv} . && bin/python -m pip install -q {pins}"
            if fault := _fill(options, _libraries_name(), fetch):
                raise InfrastructureError(
                    f"The worker's libraries could not be installed. The host needs {_PYTHON}, or "
                    f"else Python's venv module and a package index.\n{fault}"
                )
    if _is_absent(options, _code_name()):
        progress("Copying the worker.")
        if fault := _fill(options, _code_name(), "tar -xof -", _pack_code):
            raise InfrastructureError(f"The worker could not be copied. Check the disk.\n{fault}")


def _is_absent(options: HostOptions, name: str) -> bool:
    return access.run(options, f"test -e {shlex.quote(options.folder)}/worker/{name}/ready")[0] != 0


def _fill(
    options: HostOptions, name: str, script: str, feed: Callable[[IO[bytes]], object] = bool
) -> str | None:
    """Run the script in a new folder, which takes the name if it succeeds. Returns what failed."""
    parent = shlex.quote(f"{options.folder}/worker")
    status, printed = access.run(
        options,
        f"umask 077; mkdir -p {parent} && cd {parent} && new=$(mktemp -d .new-XXXXXX) || exit; "
        f'(cd "$new" && {script} && sync -f . && touch ready) && mv -T "$new" {name}; '
        f'rm -rf "$new"; test -e {name}/ready',
        feed,
    )
    return (printed[-1500:] or "It said nothing.") if status else None


def _find_python(options: HostOptions) -> dict[str, str]:
    """This machine's version comes first, since the libraries can then simply be copied."""
    here = [] if options.address else [sys.executable]
    usual = [*here, _PYTHON, "python3", *(f"python3.{minor}" for minor in range(11, 16))]
    names = shlex.join([options.python] if options.python else usual)
    _, printed = access.run(
        options, f'for p in {names}; do "$p" -c {shlex.quote(_FACTS)} && break; done'
    )
    for line in printed.splitlines():
        if line.startswith("facts "):
            facts: dict[str, str] = json.loads(line.removeprefix("facts "))
            return facts
    raise InfrastructureError(
        "The host has no Python 3.11 or newer. Install one there (`uv python install` needs no "
        "root), and give its path with --python."
    )


@cache
def _libraries() -> list[metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    waiting = [(metadata.distribution("assay"), {""})]
    while waiting:
        distribution, extras = waiting.pop()
        for needed in map(Requirement, distribution.requires or []):
            name, marker = canonicalize_name(needed.name), needed.marker
            applies = marker is None or any(marker.evaluate({"extra": extra}) for extra in extras)
            if applies and name not in found and name not in _ONLY_BESIDE_THE_STORE:
                found[name] = metadata.distribution(name)
                waiting.append((found[name], {"", *needed.extras}))
    return [found[name] for name in sorted(found)]


def _libraries_name() -> str:
    pins = " ".join(f"{library.name}=={library.version}" for library in _libraries())
    return f"libraries-{hashlib.sha256(pins.encode()).hexdigest()[:16]}"


def _pack_libraries(stream: IO[bytes]) -> None:
    with tarfile.open(fileobj=stream, mode="w|", dereference=True) as archive:
        for library in _libraries():
            for file in library.files or []:
                source = Path(str(file.locate()))
                if file.name == "uv" and file.parent.name == "bin":
                    archive.add(source, "bin/uv")
                elif ".." not in file.parts and file.suffix != ".pyc" and source.is_file():
                    archive.add(source, f"lib/{_PYTHON}/site-packages/{file}")


def _code_files() -> Iterator[tuple[str, bytes]]:
    root, version = Path(runner.__file__).parents[1], metadata.version("assay")
    described = f"Metadata-Version: 2.1\nName: assay\nVersion: {version}\n"
    yield f"assay-{version}.dist-info/METADATA", described.encode()
    for package in _PACKAGES:
        for file in sorted((root / package).rglob("*")):
            is_builtin_task = file.is_relative_to(root / "tasks" / "builtin")
            if file.is_file() and "__pycache__" not in file.parts and not is_builtin_task:
                yield str(file.relative_to(root)), file.read_bytes()


@cache
def _code_name() -> str:
    digest = hashlib.sha256(repr(list(_code_files())).encode())
    return f"code-{digest.hexdigest()[:16]}"


def _pack_code(stream: IO[bytes]) -> None:
    with tarfile.open(fileobj=stream, mode="w|") as archive:
        for name, content in _code_files():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
