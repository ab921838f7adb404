"""The example task of the manual, copied out of it as a reader would."""

import re
from pathlib import Path

FORMAT_PAGE = Path(__file__).parents[2] / "docs" / "task-format.md"


def write_example(folder):
    files = re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)^```", FORMAT_PAGE.read_text(), re.M | re.S)
    for name, text in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
