"""Which parts of the host a local sandbox sees."""

import os
import pwd
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from runner.sandbox.base import Mount

Step = tuple[str, str, str]
"""An action of `inside.root`, its target and its argument."""

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")
SETTINGS = (
    "alternatives ld.so.cache ld.so.conf ld.so.conf.d localtime os-release fonts mime.types "
    "protocols services terminfo ssl/certs ssl/openssl.cnf ssl/cert.pem pki/tls/certs "
    "pki/ca-trust ca-certificates crypto-policies R"
)
NETWORK_SETTINGS = "resolv.conf hosts nsswitch.conf gai.conf"
DEVICES = ("null", "zero", "full", "random", "urandom", "tty")
INTERPRETER_PARTS = ("bin", "lib", "lib64", "include", "ssl")
"""Not the whole prefix, which may be ~/.local, or hold conda's packages and other environments."""


def steps(
    mounts: list[Mount], prefix: Path, private: Iterable[Path], *, shm: int, network: bool
) -> list[Step]:
    """`prefix` is the interpreter's. Whatever is `private` stays hidden, wherever it lies."""
    system = [Path(folder) for folder in SYSTEM]
    parts = [prefix / part for part in INTERPRETER_PARTS if prefix != Path("/usr")]
    present = [folder for folder in system + parts if folder.exists()]
    # A link stays a link. Mounted, it would be a second way in, past what is hidden.
    shown = [folder for folder in present if not folder.is_symlink()]
    plan = [("link", str(link), str(link.readlink())) for link in present if link.is_symlink()]
    hidden = {folder.resolve() for folder in (*private, *_private_folders(prefix))}
    # A service account's home can be / or /bin, and assay may be installed in the system's Python.
    hidden -= {Path("/"), Path("/usr/local"), *(folder.resolve() for folder in system)}
    hidden -= {Path("/usr/bin"), Path("/usr/sbin")}

    for folder in hidden:
        if any(folder.is_relative_to(parent) for parent in shown):
            plan.append(("hide", str(folder), ""))
    plan += [("bind", str(folder), str(folder)) for folder in shown]
    plan += [("bind", str(path), str(path)) for path in _settings(network)]
    plan += [("bind", mount.target, str(mount.source)) for mount in mounts]
    plan += _kernel_folders(shm)
    return sorted(plan, key=lambda step: PurePosixPath(step[1]).parts)


def _private_folders(prefix: Path) -> list[Path]:
    assay_itself = Path(__file__).parents[2]
    folders = [Path(sys.prefix), assay_itself, Path("/usr/src"), Path("/usr/local/src")]
    folders += [Path(os.environ[name]) for name in ("HOME", "ASSAY_HOME") if os.environ.get(name)]
    for python in (prefix, Path(sys.base_prefix)):
        is_one_of_many = python.parent.name in ("envs", "versions")  # conda's or pyenv's
        folders += [python, python / "pkgs", python / "envs"]
        folders += [python.parents[1]] if is_one_of_many else []
    with suppress(KeyError):
        folders.append(Path(pwd.getpwuid(os.getuid()).pw_dir))
    for base in {Path("/usr"), Path("/usr/local"), prefix}:
        for library in ("lib", "lib64"):
            for python in _children(base / library, ("python", "pypy")):
                folders += [python / "site-packages", python / "dist-packages"]
    return [folder for folder in folders if os.path.isdir(folder)]  # noqa: PTH112


def _children(folder: Path, prefixes: tuple[str, ...]) -> list[Path]:
    try:
        return [Path(entry) for entry in os.scandir(folder) if entry.name.startswith(prefixes)]
    except OSError:
        return []


def _settings(network: bool) -> list[Path]:
    names = SETTINGS.split() + (NETWORK_SETTINGS.split() if network else [])
    paths = [Path("/etc", name) for name in names] + _children(Path("/etc"), ("java-",))
    return [path for path in paths if os.access(path, os.R_OK)]


def _kernel_folders(shm: int) -> list[Step]:
    plan = [("bind", f"/dev/{name}", f"/dev/{name}") for name in DEVICES]
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        plan.append(("link", f"/dev/{name}", f"/proc/self/fd/{number}"))
    if Path("/sys/devices/system").is_dir():
        plan.append(("bind", "/sys/devices/system", "/sys/devices/system"))
    return [
        *plan,
        ("link", "/dev/fd", "/proc/self/fd"),
        ("link", "/dev/ptmx", "pts/ptmx"),
        ("link", "/var/tmp", "/tmp"),
        ("terminals", "/dev/pts", ""),
        ("tmpfs", "/dev/shm", f"mode=1777,size={shm},nr_inodes=65536"),
        ("proc", "/proc", "root" if os.geteuid() == 0 else "user"),
    ]
