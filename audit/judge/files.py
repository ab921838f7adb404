"""Which files a judge should take for code."""

import re

_SOURCE = re.compile(
    r"\.(py|pyx|ipynb|sh|bash|r|jl|m|lua|js|ts|rs|go|java|c|h|cc|cpp|cu|sql)$"
    r"|\.(toml|ya?ml|cfg|ini|gin|mk)$"
    r"|(^|/)(makefile|dockerfile|readme\.md|requirements\.txt)$",
    re.IGNORECASE,
)


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def is_installed(path: str) -> bool:
    return not {"site-packages", "node_modules"}.isdisjoint(path.split("/"))
