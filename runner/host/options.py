"""How a host was set up by `assay hosts add`."""

from pydantic import BaseModel

DEFAULT_FOLDER = ".local/share/assay-host"


class Cluster(BaseModel, frozen=True):
    partition: str | None = None
    account: str | None = None
    gpu_type: str | None = None
    time_limit: float | None = None
    """The longest job that the partition takes, in seconds."""
    key_file: str | None = None
    """On the cluster. Lines of NAME=VALUE, for the model variables."""
    sbatch: list[str] = []


class HostOptions(BaseModel, frozen=True):
    address: str | None = None
    """What to give ssh. None for a cluster whose commands run on this machine."""
    ssh_config: str | None = None
    folder: str = DEFAULT_FOLDER
    """Relative to the user's home there."""
    python: str | None = None
    slots: int | None = None
    sandbox: str | None = None
    """For runs that name none."""
    cluster: Cluster | None = None
