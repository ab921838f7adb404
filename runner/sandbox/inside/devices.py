"""Prints the UUID of each GPU or MIG instance that can be reached from here."""

import ctypes


def reachable() -> "list[str]":
    try:
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return []
    count = ctypes.c_uint()
    # Each call returns 0 for success.
    if nvml.nvmlInit_v2() or nvml.nvmlDeviceGetCount_v2(ctypes.byref(count)):
        return []
    found = []
    for index in range(count.value):
        board = ctypes.c_void_p()
        if nvml.nvmlDeviceGetHandleByIndex_v2(index, ctypes.byref(board)):
            continue
        for handle in _instances(nvml, board) or [board]:
            uuid = ctypes.create_string_buffer(96)
            if not nvml.nvmlDeviceGetUUID(handle, uuid, len(uuid)):
                found.append(uuid.value.decode())
    return found


def _instances(nvml: ctypes.CDLL, board: ctypes.c_void_p) -> "list[ctypes.c_void_p]":
    slots = ctypes.c_uint()
    if nvml.nvmlDeviceGetMaxMigDeviceCount(board, ctypes.byref(slots)):
        return []
    handles = [ctypes.c_void_p() for _ in range(slots.value)]
    return [
        handle
        for slot, handle in enumerate(handles)
        if not nvml.nvmlDeviceGetMigDeviceHandleByIndex(board, slot, ctypes.byref(handle))
    ]


if __name__ == "__main__":
    print("\n".join(reachable()))
