"""Gives a local sandbox its GPUs, and checks what any sandbox really sees."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from runner.sandbox.base import Mount, Sandbox, Stream
from tasks.errors import InfrastructureError

DEV = Path("/dev")
CAPABILITIES = Path("/proc/driver/nvidia/capabilities")
LIBRARIES = "/opt/assay/driver"
_SYSFS = ("/sys/bus/pci", "/sys/class/pci_bus", "/sys/devices", "/sys/module")


def expose(uuids: list[str]) -> tuple[list[Mount], dict[str, str]]:
    """The mounts and variables that show these devices and no others."""
    from runner import gpus

    nodes = ["nvidiactl", "nvidia-uvm"]
    with gpus.devices() as found:
        by_uuid = {device.uuid: device for device in found}
        for uuid in uuids:
            if uuid not in by_uuid:
                raise InfrastructureError(
                    f"This machine has no GPU {uuid}. Check the driver with `nvidia-smi -L`."
                )
            nodes += _nodes(by_uuid[uuid].handle, by_uuid[uuid].board, by_uuid[uuid].is_instance)
        libraries = _libraries()
    if not (DEV / "nvidia-uvm").exists() and shutil.which("nvidia-modprobe"):
        subprocess.run(["nvidia-modprobe", "-u", "-c=0"], capture_output=True, check=False)
    if missing := [str(DEV / node) for node in nodes if not (DEV / node).exists()]:
        raise InfrastructureError(
            f"The driver has not made {', '.join(missing)}. Run any CUDA program once as root."
        )
    if (DEV / "nvidia-uvm-tools").exists():
        nodes.append("nvidia-uvm-tools")
    mounts = [Mount(DEV / node, f"/dev/{node}") for node in dict.fromkeys(nodes)]
    mounts += [Mount(Path(folder), folder) for folder in _SYSFS if Path(folder).exists()]
    mounts += [Mount(library.resolve(), f"{LIBRARIES}/{library.name}") for library in libraries]
    variables = {"CUDA_VISIBLE_DEVICES": ",".join(uuids)}
    return mounts, variables | ({"LD_LIBRARY_PATH": LIBRARIES} if libraries else {})


def _nodes(handle: object, board: object, is_instance: bool) -> list[str]:
    """Nodes are numbered by minor number, which need not be NVML's index."""
    import pynvml

    try:
        minor = pynvml.nvmlDeviceGetMinorNumber(board)
        if not is_instance:
            return [f"nvidia{minor}"]
        outer = CAPABILITIES / f"gpu{minor}/mig/gi{pynvml.nvmlDeviceGetGpuInstanceId(handle)}"
        inner = outer / f"ci{pynvml.nvmlDeviceGetComputeInstanceId(handle)}"
    except pynvml.NVMLError as error:
        raise InfrastructureError(
            f"The driver names no device file for a GPU: {error}. Use --sandbox docker."
        ) from None
    access = (outer / "access").read_text() + (inner / "access").read_text()
    capabilities = re.findall(r"DeviceFileMinor: (\d+)", access)
    return [f"nvidia{minor}", *(f"nvidia-caps/nvidia-cap{number}" for number in capabilities)]


def _libraries() -> list[Path]:
    """The driver's libraries, where they are not in /usr, which every sandbox has."""
    loaded = re.search(r" (/.*/)libnvidia-ml\.so", Path("/proc/self/maps").read_text())
    if not loaded or loaded[1].startswith(("/usr/lib/", "/usr/lib64/")):
        return []
    files = [*Path(loaded[1]).glob("libcuda.so*"), *Path(loaded[1]).glob("libnvidia-*.so*")]
    return [file for file in files if file.exists()]


def seen_devices(sandbox: Sandbox) -> list[str]:
    """Ask NVML inside. Call it before any code of an agent has run."""
    output = bytearray()

    def keep(stream: Stream, data: bytes) -> None:
        if stream == "stdout" and len(output) < 2**16:
            output.extend(data)

    probe = (Path(__file__).parent / "inside" / "devices.py").read_text()
    if sandbox.start(shlex.join(["python", "-I", "-S", "-c", probe]), keep).wait(120) != 0:
        raise InfrastructureError("The sandbox's GPUs cannot be listed. Check `nvidia-smi -L`.")
    return output.decode(errors="replace").split()


def checked(sandbox: Sandbox, assigned: list[str]) -> Sandbox:
    """The sandbox, if it sees exactly the devices assigned. Otherwise it is closed."""
    try:
        seen = seen_devices(sandbox) if assigned else []
        if set(seen) != set(assigned):
            raise InfrastructureError(
                f"The sandbox was given {', '.join(assigned)} but sees "
                f"{', '.join(seen) or 'no GPU'}. "
                "Check the driver and, for Docker, the NVIDIA Container Toolkit."
            )
    except BaseException:
        sandbox.close()
        raise
    return sandbox
