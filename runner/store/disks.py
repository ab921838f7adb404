"""Which disks can hold a store."""

from pathlib import Path

from tasks.errors import BadInput

_NETWORK = {"nfs", "nfs4", "cifs", "smb3", "lustre", "gpfs", "ceph", "beegfs", "afs", "fuse.sshfs"}


def refuse_network_disk(folder: Path, mounts: Path = Path("/proc/self/mounts")) -> None:
    kind = _file_system(folder, mounts)
    if kind in _NETWORK:
        raise BadInput(
            f"{folder} is on a network file system ({kind}). SQLite's write-ahead log needs "
            "shared memory and locks that do not work there, and the store could be corrupted. "
            "Set ASSAY_HOME to a folder on a local disk."
        )


def _file_system(folder: Path, mounts: Path) -> str | None:
    if not mounts.exists():
        return None
    nearest, kind = "", None
    for line in mounts.read_text(errors="replace").splitlines():
        _, point, mounted, *_ = line.split()
        point = point.replace("\\040", " ")
        if len(point) >= len(nearest) and f"{folder}/".startswith(point.rstrip("/") + "/"):
            nearest, kind = point, mounted
    return kind
