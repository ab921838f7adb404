"""Conformance: limits. The local sandbox is tried both with cgroups and with only its watchdog."""

import pytest

from runner.sandbox import cgroups
from tests.rigs.sandboxes import MB, Result, python, run

HOLD = "\nimport time; time.sleep(600)"
FILL = "\nfor _ in range(60): os.write(file, bytes(1 << 20))"


@pytest.fixture(params=["local", "watchdog", pytest.param("docker", marks=pytest.mark.engines)])
def kind(request, monkeypatch):
    if request.param == "watchdog":
        monkeypatch.setattr(cgroups, "plan", lambda run, limits: {})
        return "local"
    return request.param


@pytest.mark.parametrize(
    "code",
    [
        "x = b'x' * (150 << 20)",
        "import os; os.fork(); os.fork(); x = b'x' * (40 << 20)",
        "import os; x = b'x' * (50 << 20); file = os.memfd_create('x')" + FILL,
        "import os; x = b'x' * (50 << 20); file = os.open('/dev/shm/x', os.O_CREAT | 1)" + FILL,
        "import mmap; m = mmap.mmap(-1, 150 << 20)\nfor _ in range(150): m.write(bytes(1 << 20))",
    ],
    ids=["heap", "together", "memfd", "shm", "shared mapping"],
)
def test_memory(opener, code):
    sandbox = opener.limited(memory=100 * MB)
    bystander = sandbox.start("sleep 600", Result())
    assert (run(sandbox, python(code + HOLD)).status, sandbox.breach) == (137, "memory")
    assert bystander.wait(30) == 137
    assert run(sandbox, "echo more") == Result(137)


def test_shared_pages_and_address_space_are_not_counted_against_it(opener):
    code = """
import mmap, os, time
reserved = mmap.mmap(-1, 4 << 30, flags=mmap.MAP_PRIVATE, prot=0)
data = b"x" * (60 << 20)
os.fork(), os.fork()
time.sleep(0.7)
"""
    sandbox = opener.limited(memory=128 * MB)
    assert (run(sandbox, python(code)), sandbox.breach) == (Result(0), None)


def test_processes(opener):
    sandbox = opener.limited(processes=10)
    assert run(sandbox, "for i in $(seq 30); do sleep 600 & done; wait").status == 137
    assert sandbox.breach == "processes"


@pytest.mark.parametrize(
    "command",
    [
        "for f in a ~/a /tmp/a; do head -c 8M /dev/zero > $f; done; sleep 600",
        "mkdir a; exec > a/b; chmod 0 a; head -c 30M /dev/zero; sleep 600",
        "exec > a; rm a; head -c 30M /dev/zero; sleep 600",
    ],
    ids=["together", "locked folder", "deleted but open"],
)
def test_disk(opener, command):
    sandbox = opener.limited(disk=20 * MB)
    assert (run(sandbox, command).status, sandbox.breach) == (137, "disk")


def test_data_links_and_holes_take_no_disk(opener):
    (opener.data / "large").write_bytes(bytes(30 * MB))
    sandbox = opener.limited(disk=20 * MB)
    command = "head -c 12M /dev/zero > a; ln a b; ln -s ../data c; truncate -s 1G d; sleep 0.6"
    assert (run(sandbox, command).status, sandbox.breach) == (0, None)


def test_cores_set_the_thread_counts(opener):
    assert run(opener.limited(cores=1), "echo $OMP_NUM_THREADS $MKL_NUM_THREADS").text == "1 1"
