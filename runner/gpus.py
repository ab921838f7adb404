"""This machine's NVIDIA GPUs, read through NVML. A machine with no driver has none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pynvml

from audit.events import GpuReading


@dataclass(frozen=True)
class Device:
    """What can be given to a run: a whole GPU, or one MIG instance of it."""

    uuid: str
    index: int
    handle: Any
    board: Any
    """The handle of the whole GPU."""

    @property
    def is_instance(self) -> bool:
        return self.handle is not self.board


def _ask(question: Callable[..., Any], *arguments: object) -> Any:
    """None for a field that reads N/A, and for a device that is lost or not ours to see."""
    try:
        return question(*arguments)
    except pynvml.NVMLError:
        return None


@contextmanager
def devices() -> Iterator[list[Device]]:
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError:
        yield []
        return
    try:
        found = []
        for index in range(_ask(pynvml.nvmlDeviceGetCount) or 0):
            board = _ask(pynvml.nvmlDeviceGetHandleByIndex, index)
            for handle in _parts(board) if board is not None else []:
                if uuid := _ask(pynvml.nvmlDeviceGetUUID, handle):
                    found.append(Device(uuid, index, handle, board))
        yield found
    finally:
        _ask(pynvml.nvmlShutdown)


def _parts(board: Any) -> list[Any]:
    """A GPU in MIG mode runs nothing itself, so only its instances count."""
    mode = _ask(pynvml.nvmlDeviceGetMigMode, board)
    if not mode or mode[0] != pynvml.NVML_DEVICE_MIG_ENABLE:
        return [board]
    slots = range(_ask(pynvml.nvmlDeviceGetMaxMigDeviceCount, board) or 0)
    handles = [_ask(pynvml.nvmlDeviceGetMigDeviceHandleByIndex, board, slot) for slot in slots]
    return [handle for handle in handles if handle is not None]


def read_gpus() -> list[GpuReading]:
    with devices() as found:
        return [_reading(device) for device in found]


def _reading(device: Device) -> GpuReading:
    rates = _ask(pynvml.nvmlDeviceGetUtilizationRates, device.handle)
    memory = _ask(pynvml.nvmlDeviceGetMemoryInfo, device.handle)
    return GpuReading(
        uuid=device.uuid,
        index=device.index,
        name=_ask(pynvml.nvmlDeviceGetName, device.handle) or "NVIDIA GPU",
        utilisation=None if rates is None else rates.gpu / 100,
        memory_used=None if memory is None else memory.used,
        memory_total=None if memory is None else memory.total,
        temperature=_ask(
            pynvml.nvmlDeviceGetTemperature, device.board, pynvml.NVML_TEMPERATURE_GPU
        ),
    )


def busy_gpus() -> set[str]:
    """The UUIDs of the devices that some process is computing on, assay's own runs included."""
    with devices() as found:
        return {device.uuid for device in found if _is_busy(device)}


def _is_busy(device: Device) -> bool:
    if _ask(pynvml.nvmlDeviceGetComputeRunningProcesses, device.handle):
        return True
    # Processes in other containers are not listed, but their memory shows. The driver itself
    # keeps up to about 1% of a large device, and a desktop a few hundred megabytes.
    memory = _ask(pynvml.nvmlDeviceGetMemoryInfo, device.handle)
    return memory is not None and bool(memory.used > max(2**30, memory.total // 20))
