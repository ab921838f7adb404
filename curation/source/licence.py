"""Names a repository's licence from the text of its licence file."""

import re
from pathlib import Path

_MARKS = {
    "CC-BY-NC-SA": r"attribution-noncommercial-sharealike|by-nc-sa",
    "CC-BY-NC-ND": r"attribution-noncommercial-noderiv|by-nc-nd",
    "CC-BY-NC": r"attribution-noncommercial|by-nc",
    "CC-BY-ND": r"attribution-noderiv|by-nd",
    "CC-BY-SA": r"attribution-sharealike|by-sa",
    "CC-BY": r"creative commons attribution|attribution 4\.0",
    "CC0": r"\bcc0\b",
    "Apache-2.0": r"apache license,? version 2",
    "MPL-2.0": r"mozilla public license",
    "AGPL-3.0": r"^.{0,200}gnu affero",
    "LGPL": r"^.{0,200}gnu lesser",
    "GPL-3.0": r"general public license,? version 3",
    "GPL-2.0": r"general public license,? version 2",
    "MIT": r"permission is hereby granted, free of charge|\bmit license",
    "BSD-3-Clause": r"redistribution and use in source.*endorse or promote",
    "BSD-2-Clause": r"redistribution and use in source",
    "Unlicense": r"free and unencumbered software",
}


def find_licence(repo: Path) -> str:
    """A licence's short name, `none`, or the file to read."""
    for file in sorted(repo.iterdir()):
        if re.match(r"(?i)licen[cs]e|copying", file.name) and file.is_file():
            with file.open(errors="replace") as stream:
                text = " ".join(stream.read(5000).lower().split())
            known = (name for name, mark in _MARKS.items() if re.search(mark, text))
            return next(known, f"see {file.name}")
    return "none"


def licence_warning(licence: str) -> str:
    if licence == "none":
        return "The repository has no licence. Ask its authors before you share the task."
    if "-ND" in licence:
        return f"{licence} forbids sharing changed copies, which a task is."
    if "-NC" in licence:
        return f"{licence} forbids commercial use."
    return ""
