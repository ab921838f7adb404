import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rigs.manual import FORMAT_PAGE, write_example


@pytest.fixture
def format_page():
    return FORMAT_PAGE.read_text()


@pytest.fixture
def line(tmp_path, format_page):
    return write_example(tmp_path / "line")


@pytest.fixture
def assay():
    """Runs the real command line, which must succeed, and returns its JSON."""

    def run(*arguments):
        program = Path(sys.executable).with_name("assay")
        done = subprocess.run([program, *arguments, "--json"], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    return run
