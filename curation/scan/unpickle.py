"""Reads pickles, joblib files and PyTorch files without running any code that they name.

Every class and function in a pickle becomes an inert record of how it was called. Arrays are
then rebuilt from those records. A sandbox runs this file as a script, so it imports only NumPy.
"""

import io
import math
import pickle
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

MAX_DEPTH = 24
_TORCH_MAGIC = 0x1950A86A20F9469CFC6C
_STORAGES = {"Long": "i8", "Int": "i4", "Short": "i2", "Char": "i1", "Byte": "u1", "Bool": "?"}
_STORAGES |= {"Double": "f8", "Float": "f4", "Half": "f2", "BFloat16": "u2"}


class Call:
    """Stands for whatever a pickle would have built."""

    name = ""
    source: IO[bytes]
    args: tuple[Any, ...]
    state: Any
    entries: dict[Any, Any]
    elements: list[Any]

    def __new__(cls, *args: Any, **_: Any) -> "Call":
        call = super().__new__(cls)
        call.args, call.state, call.entries, call.elements = args, None, {}, []
        return call

    def __call__(self, *args: Any) -> "Call":
        return Call(*args)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.entries[key] = value

    def append(self, element: Any) -> None:
        self.elements.append(element)

    def __setstate__(self, state: Any) -> None:
        self.state = state
        if self.name == "NumpyArrayWrapper":  # joblib writes the array's bytes right here
            if state.get("numpy_array_alignment_bytes"):
                self.source.read(self.source.read(1)[0])
            kind = _dtype(state["dtype"])
            if kind.hasobject:
                self.args = (_Unpickler(self.source, 10**6).load(),)
            else:
                self.args = (self.source.read(math.prod(state["shape"]) * kind.itemsize),)


class _Counted(dict[int, Any]):
    left = 0

    def __getitem__(self, opcode: int) -> Any:
        self.left -= 1
        if self.left < 0:
            raise ValueError("it holds too many objects")
        return super().__getitem__(opcode)


class _Unpickler(pickle._Unpickler):
    def __init__(self, source: IO[bytes], steps: int) -> None:
        super().__init__(source, encoding="latin1")
        self._source = source
        counted = _Counted(pickle._Unpickler.dispatch)
        counted.left = steps
        vars(self)["dispatch"] = counted

    def find_class(self, module: str, name: str) -> type[Call]:
        return type("Call", (Call,), {"name": name, "source": self._source})

    def persistent_load(self, pid: Any) -> Any:
        return pid


class Rebuilder:
    """Turns the records into lists, dicts and arrays, up to a number of bytes and of steps."""

    def __init__(self, room: int, steps: int) -> None:
        self.room, self.steps, self.left_out = room, steps, 0
        self._storage: Callable[[str], bytes] = lambda _: b""

    def read(self, source: IO[bytes]) -> Any:
        first = _Unpickler(source, self.steps).load()
        if not isinstance(first, int) or first != _TORCH_MAGIC:
            return self._plain(first, 0)
        _, _, top, keys = (_Unpickler(source, self.steps).load() for _ in range(4))
        sizes = {pid[2]: _storage_type(pid).itemsize for pid in _storages_in(top, 0)}
        stored = {k: source.read(int.from_bytes(source.read(8), "little") * sizes[k]) for k in keys}
        self._storage = stored.__getitem__
        return self._plain(top, 0)

    def read_torch(self, archive: zipfile.ZipFile) -> Any:
        index = next(name for name in archive.namelist() if name.endswith("data.pkl"))
        self._storage = lambda key: self._member(archive, f"{index[:-4]}/{key}")
        return self._plain(
            _Unpickler(io.BytesIO(self._member(archive, index)), self.steps).load(), 0
        )

    def _member(self, archive: zipfile.ZipFile, name: str) -> bytes:
        return archive.read(name) if self._fits(archive.getinfo(name).file_size) else b""

    def _fits(self, size: int) -> bool:
        if not 0 <= size <= self.room / 2:
            self.left_out += 1
            return False
        self.room -= size
        return True

    def _plain(self, value: Any, depth: int) -> Any:
        self.steps -= 1
        if self.steps < 0:
            raise ValueError("it holds too many objects")
        if depth > MAX_DEPTH or isinstance(value, type):
            return None
        if isinstance(value, list | tuple | set | frozenset):
            return [self._plain(element, depth + 1) for element in value]
        if isinstance(value, dict):
            return {self._key(k): self._plain(item, depth + 1) for k, item in value.items()}
        return self._rebuild(value, depth + 1) if isinstance(value, Call) else value

    def _key(self, key: Any) -> str:
        key = self._plain(key, MAX_DEPTH - 2)
        return key.decode("latin1") if isinstance(key, bytes) else str(key)

    def _rebuild(self, call: Call, depth: int) -> Any:
        name, args, state = call.name, call.args, call.state
        if name == "_reconstruct" and isinstance(state, tuple):
            shape, kind, fortran, data = state[-4:]
            return self._array(data, kind, shape, "F" if fortran else "C", depth)
        if name == "_frombuffer":
            return self._array(args[0], args[1], args[2], args[3], depth)
        if name == "NumpyArrayWrapper":
            return self._array(args[0], state["dtype"], state["shape"], state["order"], depth)
        if name == "scalar" and len(args) == 2:
            return self._array(args[1], args[0], (), "C", depth).item()
        if name == "encode":
            return args[0].encode("latin1")
        if name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return self._tensor(*args[:4])
        if name == "_load_from_bytes":
            return self._storage_of_its_own(self._plain(args[0], depth))
        if name == "_restore_array":
            return self._arrow_text(args[0], depth)
        if name[:4] in ("csr_", "csc_") and isinstance(state, dict):
            return self._dense(self._plain(state, depth), by_row=name[2] == "r")
        content = call.entries or call.elements or (args if state is None else state)
        return self._plain(content[0] if content is args and len(args) == 1 else content, depth)

    def _array(self, data: Any, kind: Call, shape: Any, order: Any, depth: int) -> Any:
        data = self._plain(data, depth)
        if isinstance(data, np.ndarray):
            return data
        if isinstance(data, list):
            return np.fromiter(data, dtype=object, count=len(data)).reshape(shape)
        raw = data.encode("latin1") if isinstance(data, str) else data
        return np.frombuffer(raw, _dtype(kind)).reshape(shape, order=order)

    def _tensor(self, pid: Any, offset: int, shape: Any, strides: Any) -> Any:
        if isinstance(pid, Call):
            flat = self._plain(pid, 0)
        else:
            flat = np.frombuffer(self._storage(pid[2]), _storage_type(pid))
        reach = offset + sum((n - 1) * step for n, step in zip(shape, strides, strict=True))
        if (
            min(offset, *shape, *strides, 0) < 0
            or reach >= len(flat)
            or math.prod(shape) > len(flat)
        ):
            return None
        steps = [step * flat.itemsize for step in strides]
        return np.lib.stride_tricks.as_strided(flat[offset:], shape, steps, writeable=False)

    def _storage_of_its_own(self, data: bytes) -> Any:
        """A tensor in a plain pickle carries a whole PyTorch file."""
        source = io.BytesIO(data)
        _, _, _, pid, _ = (_Unpickler(source, 1000).load() for _ in range(5))
        return np.frombuffer(source.read()[8:], _storage_type(pid))

    def _arrow_text(self, parts: Any, depth: int) -> Any:
        """A column of text in a pandas frame."""
        count, start, buffers = parts[1], parts[3], self._plain(parts[4], depth)
        if len(buffers) != 3:
            return None
        ends = np.frombuffer(buffers[1], "i8" if "large" in str(parts[0].args) else "i4")
        return [bytes(buffers[2][ends[i] : ends[i + 1]]) for i in range(start, start + count)]

    def _dense(self, fields: dict[str, Any], by_row: bool) -> Any:
        shape, data = fields["_shape"][:: 1 if by_row else -1], fields["data"]
        if not self._fits(math.prod(shape) * data.itemsize):
            return None
        dense = np.zeros(shape, data.dtype)
        ends = np.clip(fields["indptr"], 0, len(data))
        rows = np.searchsorted(ends, np.arange(len(data)), side="right") - 1
        np.add.at(dense, (rows, fields["indices"]), data)
        return dense if by_row else dense.T


def _dtype(call: Call) -> np.dtype[Any]:
    _, order, _, names, fields, *_ = call.state
    if names:
        return np.dtype([(name, _dtype(fields[name][0])) for name in names])
    return np.dtype(call.args[0] if call.args[0][0] != "O" else "O").newbyteorder(order)


def _storage_type(pid: Any) -> np.dtype[Any]:
    return np.dtype(_STORAGES.get(pid[1].name.removesuffix("Storage"), "u1"))


def _storages_in(value: Any, depth: int) -> Iterator[Any]:
    if isinstance(value, tuple) and value[:1] == ("storage",):
        yield value
    elif depth < MAX_DEPTH:
        if isinstance(value, Call):
            value = [value.args, value.state, value.entries, value.elements]
        children = value.values() if isinstance(value, dict) else value
        for child in children if isinstance(value, dict | list | tuple) else ():
            yield from _storages_in(child, depth + 1)


def _is_adjacency(mapping: dict[str, Any]) -> bool:
    return all(key.isdigit() and isinstance(ends, list) for key, ends in mapping.items())


def _arrays_in(value: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, dict) and _is_adjacency(value):
        yield name, np.array([(int(key), end) for key, ends in value.items() for end in ends])
        return
    if isinstance(value, np.ndarray | list):
        try:
            array = np.array(
                value.tolist() if isinstance(value, np.ndarray) and value.dtype == object else value
            )
        except ValueError:
            array = np.array(None)
        is_a_bundle = isinstance(value, list) and len(value) <= 8 and array.ndim != 1
        if not array.dtype.hasobject and not is_a_bundle:
            yield name, array
            return
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value[:8]):
            yield from _arrays_in(item, f"{name}.{key}")


def _main(folder: Path, output: Path) -> None:
    for file in sorted(folder.iterdir()):
        rebuilder = Rebuilder(room=2**33, steps=50_000_000)
        with file.open("rb") as source:
            is_torch = source.peek(4)[:4] == b"PK\x03\x04"
            top = (
                rebuilder.read_torch(zipfile.ZipFile(source))
                if is_torch
                else rebuilder.read(source)
            )
        arrays = {name.lstrip(".") or "array": array for name, array in _arrays_in(top, "")}
        with zipfile.ZipFile(output / file.name, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)


if __name__ == "__main__":
    _main(Path(sys.argv[1]), Path(sys.argv[2]))
