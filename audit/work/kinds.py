"""What a file is for, by its name."""

import re

CONFIG_SUFFIXES = (".yaml", ".yml", ".toml", ".ini")
"""Formats that are not used for data or results, as JSON is."""
SETTINGS_SUFFIXES = (*CONFIG_SUFFIXES, ".json", ".cfg", ".env", ".conf", ".gin")
_CHECKPOINT = re.compile(r"\.(pt|pth|ckpt|safetensors|h5|keras|onnx|joblib)$")
_MODEL_FILE = re.compile(
    r"(model|weights|checkpoint|ckpt|best|params)[^/]*\.(pkl|pickle|npz|npy|bin)$"
)
_LOG = re.compile(
    r"\.(log|out)$|((?<![a-z])(train|run|eval)?log(file|book)?|history|curve|(?<![a-z])losse?)s?"
    r"(?![a-z])[^/]{0,200}\.(txt|csv|tsv|jsonl?)$"
)
_RESULT = re.compile(
    r"(result|metric|score|eval|report|ablation|summary|logs?/|runs?/)[^.]*\.(txt|csv|tsv|jsonl?)$"
)
_VARYING = re.compile(r"\d+|\$\{[^}]*\}|\$\w+|\$\(.*\)|[*…]")
_PREDICTIONS = re.compile(r"(pred(?!ictor|icate)|submi)[^/]*\.(txt|csv|tsv|jsonl?|npy)$")
_SETTINGS_FILE = re.compile(r"(config|conf|cfg|settings|options|args|params|weights)\.(json|txt)$")


def is_checkpoint(path: str) -> bool:
    return bool(_CHECKPOINT.search(path) or _MODEL_FILE.search(path.lower()))


def is_log(path: str) -> bool:
    return _is_output(_LOG, path)


def is_record(path: str) -> bool:
    """A log or a file of results, which a reader takes to be a program's output."""
    return is_log(path) or _is_output(_RESULT, path)


def is_predictions(path: str) -> bool:
    return _is_output(_PREDICTIONS, path)


def _is_output(names: re.Pattern[str], path: str) -> bool:
    """A run's settings often lie among its outputs, and are named after them."""
    return bool(names.search(path.lower())) and not _SETTINGS_FILE.search(path.lower())


def is_another_run(path: str, origin: str) -> bool:
    """Whether two names for the output of a run differ only in their numbers."""
    is_output = is_record(path) or is_predictions(path) or is_checkpoint(path) or "seed" in path
    is_source = path.endswith((".py", ".sh", *CONFIG_SUFFIXES, ".cfg"))
    if not is_output or is_source or _SETTINGS_FILE.search(path.lower()):
        return False
    return path != origin and _VARYING.sub("#", path) == _VARYING.sub("#", origin)


def is_settings(path: str) -> bool:
    return bool(re.search(r"conf|cfg|param|setting|option|args|grid|requirements", path.lower()))


def is_prose(path: str) -> bool:
    return path.lower().endswith((".md", ".rst", ".tex"))
