"""A fresh interpreter shows that deferred imports really are deferred."""

import subprocess
import sys

import pytest

from tests.rigs.tiny import assay

HEAVY = {"anthropic", "docker", "numpy", "optuna", "pyarrow", "pypdf", "scipy", "textual"}
SCRIPT = """
import atexit, sys
atexit.register(lambda: print(*{name.partition(".")[0] for name in sys.modules}))
from app.cli import main
main()
"""


@pytest.mark.parametrize("arguments", [["--help"], ["runs", "list"]])
def test_quick_commands_load_nothing_heavy(store, arguments):
    command = [sys.executable, "-c", SCRIPT, *arguments]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    loaded = set(printed.splitlines()[-1].split())
    assert "click" in loaded and loaded & HEAVY == set()


def test_the_shell_completes_commands():
    asked = {"_ASSAY_COMPLETE": "bash_complete", "COMP_WORDS": "assay runs wa", "COMP_CWORD": "2"}
    assert assay(variables=asked).stdout.split() == ["plain,wait"]
