"""Writes a repository's files to a folder, with no history, no remote and no hook."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tasks.errors import BadInput, InfrastructureError
from tasks.units import show_size

MAX_FILES = 500_000
MAX_BYTES = 50 * 2**30
_ADDRESS = re.compile(r"(?:https?|ssh|git|file)://\S+|\w[\w.-]*@\w[\w.-]*:\S+")
_NOT_COPIED = {".git", ".hg", ".svn", "__pycache__", ".ipynb_checkpoints"}
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_NETWORK = re.compile(r"(?i)resolve host|connect|timed out|network|early EOF|error: 5\d\d")


@dataclass
class Checkout:
    url: str
    commit: str = ""
    date: str = ""
    submodules: list[str] = field(default_factory=list)
    lfs_pointers: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Files that the repository lists but does not hold, and links that lead out of it."""


def is_address(source: str) -> bool:
    return bool(_ADDRESS.fullmatch(source))


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)(?!git@)[^/@\s]*@", "", text)


def check_out(source: str, revision: str | None, pinned: Path, working: Path) -> Checkout:
    """`pinned` gets the commit. `working` gets the same, or a folder's files as they lie."""
    if revision is not None and not re.fullmatch(r"\w[\w./-]*", revision):
        raise BadInput(f"{revision!r} is not a commit, a tag or a branch.")
    if is_address(source):
        with tempfile.TemporaryDirectory(dir=pinned.parent) as clone:
            _clone(source, Path(clone), whole=revision is not None)
            checkout = _export(Path(clone), revision, pinned, without_credentials(source))
        shutil.copytree(pinned, working, symlinks=True)
    else:
        checkout = _from_folder(Path(source).resolve(), revision, pinned, working)
    for path in files_in(working):
        name = str(path.relative_to(working))
        if path.is_symlink():
            if _leads_out(path, working):
                path.unlink()
                checkout.left_out.append(name)
        elif path.stat().st_size < 400 and path.read_bytes().startswith(_LFS_POINTER):
            checkout.lfs_pointers.append(name)
    checkout.submodules = [n for n in checkout.submodules if not any((working / n).glob("*"))]
    checkout.left_out = [name for name in checkout.left_out if not (working / name).exists()]
    return checkout


def _from_folder(folder: Path, revision: str | None, pinned: Path, working: Path) -> Checkout:
    if pinned.resolve().is_relative_to(folder):
        raise BadInput(f"{folder} holds assay's own state. Give the repository's folder.")
    bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    git = folder if bare else folder / ".git"
    if revision is None and not (git.exists() and _ask(git, "rev-parse", "--verify", "HEAD")):
        _copy(folder, pinned)
        shutil.copytree(pinned, working, symlinks=True)
        return Checkout(str(folder))
    origin = _ask(git, "config", "--get", "remote.origin.url")
    url = without_credentials(origin) if is_address(origin) else str(folder)
    checkout = _export(git, revision, pinned, url)
    _copy(pinned if bare or revision else folder, working)
    return checkout


def _git(*arguments: str | Path) -> list[str]:
    if shutil.which("git") is None:
        raise InfrastructureError("git is not installed. Install it, and try again.")
    return ["git", "-c", "protocol.ext.allow=never", *map(str, arguments)]


def _variables() -> dict[str, str]:
    return {**os.environ, "GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1"}


def _ask(git: Path, *arguments: str) -> str:
    """Its output, or nothing if it failed."""
    done = subprocess.run(_git("--git-dir", git, *arguments), capture_output=True, env=_variables())
    return os.fsdecode(done.stdout).strip() if done.returncode == 0 else ""


def _clone(url: str, folder: Path, whole: bool) -> None:
    command = _git(
        "clone", "--bare", "--quiet", *([] if whole else ["--depth=1"]), "--", url, folder
    )
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=_variables())
    if done.returncode != 0:
        said = done.stderr.decode(errors="replace").strip()[-300:]
        kind = InfrastructureError if _NETWORK.search(said) else BadInput
        mend = "Check the address, or clone it yourself and give the folder."
        raise kind(without_credentials(f"{url} could not be cloned. {mend}\n{said}"))


def _export(git: Path, revision: str | None, folder: Path, url: str) -> Checkout:
    commit = _ask(git, "rev-parse", "--verify", f"{revision or 'HEAD'}^{{commit}}")
    if not commit:
        raise BadInput(f"{url} has no commit {revision or 'at all'}. Check it with `git log`.")
    date = _ask(git, "log", "-1", "--no-show-signature", "--format=%cs", commit)
    checkout = Checkout(url, commit, date)
    entries = list(filter(None, _ask(git, "ls-tree", "-r", "-z", commit).split("\0")))
    folder.mkdir()
    pipe, written = subprocess.PIPE, 0
    command = _git("--git-dir", git, "cat-file", "--batch")
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, env=_variables()
    ) as reader:
        assert reader.stdin and reader.stdout
        # Links come last, so that nothing is ever written through one.
        for entry in sorted(entries, key=lambda entry: entry.startswith("120000")):
            mode, _, blob, name = entry.replace("\t", " ", 1).split(" ", 3)
            path = folder / name
            if {"..", ".git", ""} & set(
                name.lower().split("/")
            ) or path.resolve() != path.absolute():
                checkout.left_out.append(name)
                continue
            if mode == "160000":
                checkout.submodules.append(name)
                continue
            reader.stdin.write(f"{blob}\n".encode())
            reader.stdin.flush()
            size = reader.stdout.readline().rpartition(b" ")[2].strip()
            if not size.isdigit():
                checkout.left_out.append(name)
                continue
            written += int(size)
            _check_size(url, len(entries), written)
            path.parent.mkdir(parents=True, exist_ok=True)
            if mode == "120000":
                path.symlink_to(os.fsdecode(reader.stdout.read(int(size))))
            else:
                with path.open("wb") as file:
                    for start in range(0, int(size), 2**20):
                        file.write(reader.stdout.read(min(2**20, int(size) - start)))
                path.chmod(0o755 if mode == "100755" else 0o644)
            reader.stdout.read(1)
    return checkout


def _copy(source: Path, destination: Path) -> None:
    paths = [path for path in files_in(source) if path.is_symlink() or path.is_file()]
    _check_size(str(source), len(paths), sum(path.lstat().st_size for path in paths))
    destination.mkdir()
    for path in paths:
        target = destination / path.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, target, follow_symlinks=False)


def files_in(folder: Path) -> Iterator[Path]:
    """Files and links, without version control, caches and virtual environments."""
    for parent, folders, names in os.walk(folder):
        names += [name for name in folders if Path(parent, name).is_symlink()]
        folders[:] = [
            name
            for name in folders
            if name not in _NOT_COPIED and not Path(parent, name, "pyvenv.cfg").exists()
        ]
        yield from (Path(parent, name) for name in sorted(names) if name not in _NOT_COPIED)


def _leads_out(link: Path, root: Path) -> bool:
    written = os.path.normpath(link.parent.relative_to(root) / link.readlink())
    followed = Path(os.path.realpath(link))
    return written.startswith(("/", "..")) or not followed.is_relative_to(root.resolve())


def _check_size(source: str, files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_BYTES:
        raise BadInput(
            f"{source} is over the limit of {MAX_FILES:,} files or {show_size(MAX_BYTES)}. "
            "Give a folder that holds only the code."
        )
