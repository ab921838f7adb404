"""Columns of values from any source, in forms that can be compared."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tasks.tables.table import is_missing

Values = NDArray[Any]
"""Numbers, with NaN for a missing one, or else objects that are all text."""
Keys = NDArray[np.int64]
Indices = NDArray[np.intp]

_EXTENSIONS = {
    "jpg",
    "jpeg",
    "png",
    "gif",
    "bmp",
    "tif",
    "tiff",
    "webp",
    "pgm",
    "ppm",
    "dcm",
    "wav",
}
_EXTENSIONS |= {"flac", "mp3", "mp4", "ogg", "npy", "npz", "txt", "json", "xml", "zip", "tar", "pt"}
_EXTENSIONS |= {"csv", "bin", "dat"}
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_TRUTH = {"true": 1.0, "false": 0.0}
_MIX = np.int64(0x2545F4914F6CDD1D)


def column_of(cells: Sequence[Any]) -> Values:
    try:
        numbers = np.array(cells, dtype=np.float64)
        if numbers.ndim == 1:
            return numbers
    except (ValueError, TypeError, OverflowError):
        pass
    texts = [_text(cell) for cell in cells]
    read: dict[str, float] = {}
    for text in texts:
        if text not in read:
            number = _number_of(text)
            if number is None:
                return np.array(texts, dtype=object)
            read[text] = number
    if np.isnan(list(read.values())).all() and len(read) > 1:
        return np.array(texts, dtype=object)
    return np.array([read[text] for text in texts])


def _text(cell: object) -> str:
    if isinstance(cell, bytes):
        cell = cell.decode("utf-8", "replace")
    text = "" if cell is None else str(cell).strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _number_of(text: str) -> float | None:
    return np.nan if is_missing(text) else number_in(text)


def number_in(text: str) -> float | None:
    if not text or text[0] not in "0123456789+-." or "_" in text:
        return _TRUTH.get(text.lower())
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def is_numeric(values: Values) -> bool:
    return values.dtype != object


def is_empty(values: Values) -> NDArray[np.bool_]:
    if is_numeric(values):
        return np.isnan(values.astype(np.float64))
    return np.array([is_missing(text) for text in values], dtype=bool)


def keys_of(values: Values, keep_case: bool = False) -> Keys:
    """Equal where two values are the same but for spelling, precision or a file's extension.

    `keep_case` is for inputs, where the case of one word can matter, as in a molecule's SMILES.
    """
    if is_numeric(values):
        return _number_keys(values)
    distinct = list(dict.fromkeys(values))
    cores = [_core(text if keep_case else text.lower()) for text in distinct]
    numbers = [_number_of(core) if len(core) < 32 else None for core in cores]
    number_keys = _number_keys(np.array([number or 0.0 for number in numbers])).tolist()
    known = {
        text: hash(core) if number is None else key
        for text, core, number, key in zip(distinct, cores, numbers, number_keys, strict=True)
    }
    return np.fromiter(map(known.__getitem__, values), np.int64, len(values))


def is_sentence(text: str) -> bool:
    return text.count(" ") >= 3


def _core(text: str) -> str:
    if is_sentence(text):  # Cleaning and a wrong encoding leave its ASCII letters as they were.
        plain = text.encode("ascii", "ignore")
        is_latin = len(plain) > 0.8 * len(text)
        return plain.lower().translate(None, _PUNCTUATION).decode() if is_latin else text
    stem, _, extension = text.rpartition(".")
    if stem and extension.lower() in _EXTENSIONS:
        return stem.replace("\\", "/").rpartition("/")[2]
    return text


def _number_keys(values: Values) -> Keys:
    with np.errstate(all="ignore"):
        numbers = values.astype(np.float64)
        mantissa, exponent = np.frexp(numbers.astype(np.float32))
        rounded = np.ldexp(np.round(mantissa * 2**15).astype(np.float64), exponent - 15)
        kept = np.where(numbers == np.round(numbers), numbers, rounded) + 0.0
    keys: Keys = np.where(np.isnan(kept), np.nan, kept).view(np.int64)
    return keys


def combine(running: Keys, keys: Keys) -> Keys:
    """One key for a row so far and its next cell."""
    mixed: Keys = (running ^ keys ^ (keys >> 31)) * _MIX
    mixed ^= mixed >> 29
    return mixed


def codes_of(keys: NDArray[Any]) -> Indices:
    """The distinct values, numbered from 0."""
    return np.unique(keys, return_inverse=True)[1]


def look_up(keys: Keys, among: Keys) -> Indices:
    """For each key, its first place in `among`, or -1."""
    if len(among) == 0:
        return np.full(len(keys), -1)
    distinct, first = np.unique(among, return_index=True)
    places = np.searchsorted(distinct, keys).clip(max=len(distinct) - 1)
    return np.where(distinct[places] == keys, first[places], -1)


def natural_order(names: Sequence[str]) -> Indices:
    """The order in which row9 comes before row10."""
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(24), name) for name in names]
    return np.array(sorted(range(len(names)), key=padded.__getitem__), dtype=np.intp)
