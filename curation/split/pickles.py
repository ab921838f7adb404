"""Turns pickles into plain arrays, in a sandbox with no network and none of the user's files."""

import gzip
import shlex
import shutil
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from curation.scan import unpickle
from runner.home import Home
from runner.sandbox import backend, interpreters
from runner.sandbox.base import Limits, Mount, SandboxSpec
from runner.sandbox.namespaces import open_sandbox
from tasks.errors import BadInput, InfrastructureError

LIMITS = Limits(memory=8 * 2**30, disk=8 * 2**30, processes=16)
SECONDS = 600


def load_pickles(files: Sequence[Path]) -> list[dict[str, np.ndarray]]:
    """For each file, its arrays by their keys."""
    home = Home.find()
    if problem := backend("local", home.environments).problem():
        raise InfrastructureError(f"A pickle is opened only in the local sandbox. {problem}")
    with tempfile.TemporaryDirectory(prefix="assay-") as name:
        work = Path(name)
        for folder in ("in", "out"):
            (work / folder).mkdir()
        for number, file in enumerate(files):
            _copy_unpacked(file, work / "in" / f"{number:04}")
        if failure := _convert(work, home):
            culprit = files[min(len(list((work / "out").iterdir())), len(files) - 1)]
            raise BadInput(f"{culprit} is not a pickle of arrays ({failure}). Save it as .npz.")
        return [_read(work / "out" / f"{number:04}") for number in range(len(files))]


def _copy_unpacked(file: Path, copy: Path) -> None:
    if file.suffix != ".gz":
        shutil.copyfile(file, copy)
        return
    try:
        with gzip.open(file) as packed, copy.open("wb") as plain:
            while block := packed.read(2**20):
                plain.write(block)
                if plain.tell() > LIMITS.disk / 4:
                    raise BadInput(f"{file} unpacks to over 2 GB. Unpack it yourself first.")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise BadInput(f"{file} is not a whole gzip file ({error}). Fetch it again.") from None


def _convert(work: Path, home: Home) -> str:
    """Why it failed, or nothing."""
    python, numpy = interpreters.current(), Path(np.__file__).parent
    libraries = [path for path in (numpy, numpy.with_name("numpy.libs")) if path.is_dir()]
    mounts = [Mount(path, f"/opt/assay/lib/{path.name}") for path in libraries]
    mounts += [
        Mount(Path(unpickle.__file__), "/opt/assay/unpickle.py"),
        Mount(work / "in", "/workspace/in"),
        Mount(work / "out", "/workspace/out", writable=True),
    ]
    variables = {"PYTHONPATH": "/opt/assay/lib", "OPENBLAS_NUM_THREADS": "1"}
    spec = SandboxSpec("split", "", work / "scratch", LIMITS, mounts, "/tmp", variables)
    sandbox = open_sandbox(spec, python.prefix, home.path, [])
    said = bytearray()
    try:
        script = "/opt/assay/unpickle.py /workspace/in /workspace/out"
        command = f"{shlex.quote(str(python.executable))} -P {script}"
        status = sandbox.start(command, lambda _, data: said.extend(data[-2000:])).wait(SECONDS)
        breach = sandbox.breach
    finally:
        sandbox.close()
    if status is None or breach:
        return f"it needs too much {breach or 'time'}"
    last = said.decode(errors="replace").strip().rpartition("\n")[2]
    return f"{last:.200}" or f"exit status {status}" if status else ""


def _read(file: Path) -> dict[str, np.ndarray]:
    if file.is_symlink() or not file.is_file():
        raise InfrastructureError("The sandbox that opens pickles left no arrays. Try again.")
    with np.load(file, allow_pickle=False) as arrays:
        return dict(arrays)
