"""Opens a sandbox that is a Docker container."""

import os
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import docker
from docker.errors import NotFound
from docker.types import DeviceRequest, LogConfig, Ulimit
from docker.types import Mount as Bind

from runner import sockets
from runner.files import remove_tree
from runner.sandbox import engine, layout
from runner.sandbox.base import Mount, SandboxSpec
from runner.sandbox.inside import wire
from runner.sandbox.session import START_SECONDS, Session
from tasks.errors import InfrastructureError

RUN_LABEL = "assay.run"
INSIDE = Mount(Path(__file__).parent / "inside", "/opt/assay/inside")
_CHANNEL = "/opt/assay/channel"
_INIT = "import sys; sys.path.append('/opt/assay'); from inside.init import main; main()"


class Container:
    def __init__(self, api: docker.APIClient, name: str) -> None:
        self._api = api
        self._name = name
        self._created = time.time()
        self._output: Any = None

    def start(self, listener: socket.socket) -> socket.socket:
        """Init's channel."""
        self._output = self._api.attach(self._name, stream=True)
        self._api.start(self._name)
        listener.settimeout(1)
        for _ in range(START_SECONDS):
            with suppress(TimeoutError):
                return listener.accept()[0]
            if not self._api.containers(quiet=True, filters={"id": self._name}):
                break
        self.destroy()
        raise InfrastructureError(f"The sandbox could not start: {self._last_words()}")

    def ending(self) -> tuple[int, str]:
        """The container removes itself, so only the engine's events tell how it ended."""
        try:
            with suppress(NotFound):
                self._api.wait(self._name, timeout=30, condition="removed")
            period: dict[str, Any] = {"since": int(self._created), "until": f"{time.time():.6f}"}
            events = self._api.events(**period, filters={"container": self._name}, decode=True)
            details = {event["Action"]: event["Actor"]["Attributes"] for event in events}
        except engine.ERRORS:
            return wire.KILLED, "The Docker engine stopped answering."
        if "oom" in details:
            return wire.OUT_OF_MEMORY, ""
        return int(details.get("die", {}).get("exitCode", wire.KILLED)), self._last_words()

    def destroy(self) -> None:
        with engine.failing_as("The sandbox's container could not be removed"):
            engine.remove_container(self._api, self._name)

    def _last_words(self) -> str:
        try:
            return b"".join(self._output).decode(errors="replace")[-1000:].strip()
        except engine.ERRORS:
            return ""


def open_sandbox(api: docker.APIClient, spec: SandboxSpec, image: str, python: str) -> Session:
    container = None
    try:
        with engine.failing_as("The sandbox could not start"):
            info, config = api.info(), engine.describe(api, image)["Config"]
            uid, gid = _user(info)
            mounts = layout.make_mounts(spec, uid, gid)
            folder = spec.scratch.resolve() / "channel"
            folder.mkdir()
            binds = [*mounts, INSIDE, Mount(folder, _CHANNEL)]
            with sockets.listen(folder / "socket") as listener:
                created = api.create_container(
                    image,
                    entrypoint=[python, "-I", "-S", "-B", "-c", _INIT],
                    command=[f"{_CHANNEL}/socket"],
                    user=f"{uid}:{gid}",
                    hostname=None if spec.network else "sandbox",
                    working_dir="/",
                    labels={RUN_LABEL: spec.run},
                    environment=_devices(spec),
                    healthcheck={"test": ["NONE"]},
                    use_config_proxy=False,
                    host_config=host_config(api, spec, binds, info),
                )
                container = Container(api, created["Id"])
                channel = container.start(listener)
            (folder / "socket").unlink()
            # An image's own volumes are writable, so they count towards the disk limit.
            volumes = set(config.get("Volumes") or {}) - {mount.target for mount in mounts}
            mounts += [Mount(Path(volume), volume, writable=True) for volume in volumes]
            return Session(spec, mounts, _variables(spec, config, python, uid), channel, container)
    except BaseException:
        if container:
            with suppress(InfrastructureError):
                container.destroy()
        remove_tree(spec.scratch)
        raise


def bind(mount: Mount) -> Bind:
    return Bind(mount.target, str(mount.source), type="bind", read_only=not mount.writable)


def host_config(
    api: docker.APIClient, spec: SandboxSpec, mounts: list[Mount], info: dict[str, Any]
) -> Any:
    limits = spec.limits
    cores = min(limits.cores, info["NCPU"]) if limits.cores and info.get("CpuCfsQuota") else 0
    gpus = DeviceRequest(device_ids=spec.gpus, capabilities=[["gpu", "compute", "utility"]])
    return api.create_host_config(
        mounts=[bind(mount) for mount in mounts],
        network_mode=engine.build_network(api) if spec.network else "none",
        cap_drop=["ALL"],
        security_opt=["no-new-privileges"],
        read_only=True,
        init=False,
        ipc_mode="private",
        auto_remove=True,
        log_config=LogConfig(type="none"),
        mem_limit=limits.memory,
        memswap_limit=limits.memory,
        shm_size=limits.memory,
        pids_limit=layout.most_tasks(limits),
        nano_cpus=cores * 10**9,
        ulimits=[Ulimit(name="core", soft=0, hard=0)],
        device_requests=[gpus] if spec.gpus else None,
    )


def _devices(spec: SandboxSpec) -> dict[str, str]:
    """CUDA images ask for all devices, and an engine may be set up to obey."""
    return {"NVIDIA_VISIBLE_DEVICES": ",".join(spec.gpus) or "void"}


def _user(info: dict[str, Any]) -> tuple[int, int]:
    """Who inside owns the user's files. To a rootless engine, that is root."""
    if "name=rootless" in (info.get("SecurityOptions") or []):
        return 0, 0
    return os.geteuid(), os.getegid()


def _variables(spec: SandboxSpec, config: dict[str, Any], python: str, uid: int) -> dict[str, str]:
    of_image = dict(pair.partition("=")[::2] for pair in config.get("Env") or [])
    path = of_image.get("PATH", layout.SYSTEM_PATH)
    # Claude Code runs unattended as root only where it is told that it is in a sandbox.
    as_root = {"IS_SANDBOX": "1"} if uid == 0 else {}
    return (
        of_image | as_root | _devices(spec) | layout.variables(spec, str(Path(python).parent), path)
    )
