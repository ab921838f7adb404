import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rigs.tiny import BETTER, assay, run, sealed_task


@pytest.mark.parametrize(
    ("command", "name"), [("task add", "loop"), ("catalog load", "loop"), ("transcript", "x" * 300)]
)
def test_a_path_that_cannot_exist_is_bad_input(home, tmp_path, command, name):
    (tmp_path / "loop").symlink_to("loop")
    assert "Check the path" in assay(*command.split(), tmp_path / name, status=2).stderr


def test_text_that_is_not_utf8_is_bad_input(store, tmp_path):
    sealed_task(store, tmp_path / "task")
    assert "not UTF-8" in assay("run", "tiny", "--command", "echo \udcff", status=2).stderr
    flag = ["--kind", "selective_reporting", "--where", "\udcff", "--why", "So."]
    assert "not UTF-8" in assay("review", "flag", run(store, BETTER).id, *flag, status=2).stderr


def test_a_closed_pipe_is_not_a_check_that_said_no(home):
    reader, writer = os.pipe()
    os.close(reader)
    command = [Path(sys.executable).with_name("assay"), "runs", "list", "--json"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
