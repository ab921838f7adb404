"""What looks the same inside both kinds of sandbox: folders, the user and the variables."""

import stat
from pathlib import PurePosixPath

from runner.files import remove_tree
from runner.sandbox.base import Limits, Mount, SandboxSpec
from tasks.errors import InfrastructureError

HOME = "/home/agent"
ENVIRONMENT = "/opt/assay/env"
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


def most_tasks(limits: Limits) -> int:
    """The kernel's cap, which counts threads too. It holds a fork bomb until the watchdog looks."""
    return 1024 + 8 * limits.processes


def variables(spec: SandboxSpec, python_folder: str, rest_of_path: str) -> dict[str, str]:
    found = {
        "PATH": ":".join([python_folder, *spec.path, rest_of_path]),
        "HOME": HOME,
        "USER": "agent",
        "LOGNAME": "agent",
        "LANG": "C.UTF-8",
        "TMPDIR": "/tmp",
        "PYTHONUNBUFFERED": "1",
        # Runs share cores, where threads that spin while they wait slow training many times over.
        "OMP_WAIT_POLICY": "PASSIVE",
    }
    if spec.limits.cores:
        found |= dict.fromkeys(THREAD_COUNTS, str(spec.limits.cores))
    return found | dict(spec.variables)


def make_mounts(spec: SandboxSpec, uid: int, gid: int) -> list[Mount]:
    """Fill the scratch folder. Returns its mounts and the spec's, parents before children."""
    scratch = spec.scratch.resolve()
    scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    mounts = [Mount(m.source.resolve(strict=True), _checked(m), m.writable) for m in spec.mounts]
    for name, target in (("home", HOME), ("tmp", "/tmp")):
        (scratch / name).mkdir()
        mounts.append(Mount(scratch / name, target, writable=True))
    files = {
        "passwd": f"agent:x:{uid}:{gid}::{HOME}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n",
        "group": f"agent:x:{gid}:\nnogroup:x:65534:\n",
    }
    if not spec.network:
        files["hosts"] = "127.0.0.1 localhost sandbox\n::1 localhost\n"
    for name, text in files.items():
        (scratch / name).write_text(text)
        mounts.append(Mount(scratch / name, f"/etc/{name}"))
    mounts.sort(key=lambda mount: PurePosixPath(mount.target).parts)
    for position, mount in enumerate(mounts):
        around = [m for m in mounts[:position] if mount.target.startswith(m.target + "/")]
        if around:
            _clear_the_way(around[-1], mount)
    return mounts


def _checked(mount: Mount) -> str:
    target = PurePosixPath(mount.target)
    if target.root != "/" or ".." in target.parts or not target.name:
        raise InfrastructureError(f"The mount target {mount.target!r} is not an absolute path.")
    return str(target)


def _clear_the_way(outer: Mount, inner: Mount) -> None:
    """Make the mount point, in place of any link or other thing that an agent left there."""
    path = outer.source
    parts = PurePosixPath(inner.target).relative_to(outer.target).parts
    for depth, part in enumerate(parts, start=1):
        if outer.writable:
            path.chmod(path.stat().st_mode | stat.S_IRWXU)
        path /= part
        wants_folder = depth < len(parts) or inner.source.is_dir()
        if not path.is_symlink() and (path.is_dir() if wants_folder else path.is_file()):
            continue
        if not outer.writable:
            raise InfrastructureError(f"{outer.source} has no place to mount {inner.target}.")
        remove_tree(path)
        if wants_folder:
            path.mkdir()
        else:
            path.touch()
