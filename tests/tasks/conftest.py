import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

FORMAT_PAGE = Path(__file__).parents[2] / "docs" / "task-format.md"


@pytest.fixture
def format_page():
    return FORMAT_PAGE.read_text()


@pytest.fixture
def line(tmp_path, format_page):
    """The example task, copied out of the manual as a reader would."""
    folder = tmp_path / "line"
    for name, text in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)^```", format_page, re.M | re.S):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def assay():
    """Runs the real command line, which must succeed, and returns its JSON."""

    def run(*arguments):
        program = Path(sys.executable).with_name("assay")
        done = subprocess.run([program, *arguments, "--json"], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    return run
