"""Conformance: what code inside cannot do, and what it cannot leave behind."""

import os
import pickle
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import psutil
import pytest

from runner.sandbox.base import Mount
from tasks.errors import InfrastructureError
from tests.rigs.sandboxes import Result, eventually, python, run, running


@pytest.fixture
def marker():
    """A long sleep's argument that no other process has."""
    return f"600.{uuid.uuid4().int % 10**12}"


def test_host_files_are_out_of_sight(sandbox, lasting_home, tmp_path):
    (tmp_path / "labels.csv").write_text("secret")
    hidden = [tmp_path / "labels.csv", "/workspace/data/../labels.csv", lasting_home, __file__]
    for path in [*hidden, Path(sys.prefix, "pyvenv.cfg"), "/var/run/docker.sock"]:
        assert run(sandbox, f"test -e {path}").status == 1, path
    assert b"No module" in run(sandbox, python("import pytest")).stderr


def test_host_variables_and_processes_are_out_of_sight(opener, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    sandbox = opener()
    seen = run(sandbox, "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline").stdout
    assert (b"HOME=" in seen, b"dummy-key" in seen, b"pytest" in seen) == (True, False, False)
    assert run(sandbox, "echo /proc/[0-9]* | wc -w").text in ("2", "3", "4")


def test_home_and_tmp_are_private(opener):
    assert run(opener(), "touch ~/a /tmp/a /dev/shm/a").status == 0
    assert run(opener(), "find ~ /tmp /dev/shm -mindepth 1") == Result(0)


def test_there_is_no_network(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()})"
        assert b"ConnectionRefusedError" in run(sandbox, python(code)).stderr
    assert run(sandbox, "tail -n +2 /proc/net/route") == Result(0)
    interfaces = run(sandbox, python("import socket; print(*dict(socket.if_nameindex()).values())"))
    # A kernel with tunnel modules puts their idle devices in every namespace.
    idle = {"sit0", "tunl0", "ip6tnl0", "gre0", "gretap0", "erspan0", "ip_vti0", "ip6_vti0"}
    assert set(interfaces.text.split()) - idle == {"lo"}


def test_only_the_writable_places_are_writable(opener, sandbox):
    packages = run(sandbox, python("import site; print(site.getsitepackages()[0])")).text
    for folder in ("/workspace/data", "/workspace", "/usr", "/etc", "/", packages):
        assert b"Read-only" in run(sandbox, f"touch {folder}/assay-test").stderr, folder
    assert run(sandbox, "echo x >> ../data/train.csv").status != 0
    assert run(sandbox, "ln ../data/train.csv linked").status != 0
    assert run(sandbox, "test -w /proc/sys/kernel/core_pattern").status == 1
    assert (opener.data / "train.csv").read_text() == "id,label\n"


def test_privileges_are_gone_for_good(sandbox):
    status = dict(
        line.split(":\t")
        for line in run(sandbox, "cat /proc/$$/status").text.split("\n")
        if ":\t" in line
    )
    assert {int(status[name], 16) for name in ("CapPrm", "CapEff", "CapBnd", "CapAmb")} == {0}
    assert status["NoNewPrivs"] == "1"
    assert run(sandbox, "command -v mount && command -v unshare").status == 0
    for attempt in ("mount -o remount,bind,rw ../data", "umount ../data", "unshare -Urm true"):
        assert run(sandbox, attempt).status != 0, attempt


def test_init_cannot_be_read_traced_starved_or_killed(sandbox):
    code = """
import ctypes, os, resource, signal
def refused(action, *arguments):
    try:
        action(*arguments)
    except PermissionError:
        return True
assert refused(open, "/proc/1/mem", "rb") and refused(os.readlink, "/proc/1/fd/3")
assert refused(resource.prlimit, 1, resource.RLIMIT_NOFILE, (0, 0))
assert refused(os.setpriority, os.PRIO_PROCESS, 1, 19)
assert ctypes.CDLL(None).ptrace(16, 1, 0, 0) == -1
assert sorted(os.listdir("/proc/self/fd")) == ["0", "1", "2", "3"]
for number in signal.valid_signals():
    os.kill(1, number)
"""
    assert run(sandbox, python(code)) == Result(0)
    run(sandbox, "test -d /workspace/repo && kill -9 -1")
    assert (run(sandbox, "echo alive").text, sandbox.breach) == ("alive", None)


@pytest.mark.parametrize("left", ["ln -s {0} in", "mkdir in; ln -s {0} in/data", "touch in"])
def test_what_an_agent_left_cannot_redirect_a_mount(opener, tmp_path, left):
    (tmp_path / "elsewhere").mkdir()
    assert run(opener(), left.format(tmp_path / "elsewhere")).status == 0
    sandbox = opener(mounts=[Mount(opener.data, "/workspace/repo/in/data")])
    assert run(sandbox, "realpath in/data/*").text == "/workspace/repo/in/data/train.csv"
    assert not list((tmp_path / "elsewhere").iterdir())


def test_closing_leaves_nothing(opener, marker):
    spec = opener.spec()
    sandbox = opener.backend.open(spec)
    run(sandbox, f"mkdir -p /tmp/a/b; chmod 0 /tmp/a; trap '' TERM HUP; setsid sleep {marker} &")
    process = sandbox.start("sleep 600", Result())
    assert eventually(lambda: running(marker))
    sandbox.close()
    assert (running(marker), spec.scratch.exists(), process.wait(0)) == ([], False, 137)
    sandbox.close()
    with pytest.raises(InfrastructureError, match="closed"):
        sandbox.start("true", Result())


def test_it_dies_with_its_worker(opener, kind, lasting_home, marker):
    code = """
import pickle, sys
from runner.sandbox import backend
kind, folder, spec, command = pickle.load(sys.stdin.buffer)
backend(kind, folder).open(spec).start(command, print).wait()
"""
    job = kind, lasting_home / "environments", opener.spec(), f"setsid sleep {marker} & sleep 600"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as worker:
        worker.stdin.write(pickle.dumps(job))
        worker.stdin.flush()
        started = eventually(lambda: running(marker), 60)
        worker.kill()
    assert started
    assert eventually(lambda: not running(marker))


def test_a_kill_from_outside_is_a_failure_of_the_infrastructure(sandbox, marker):
    process = sandbox.start(f"exec sleep {marker}", Result())
    assert eventually(lambda: running(marker))
    init = psutil.Process(running(marker)[0].ppid())
    assert init.pid not in (1, os.getpid())
    init.kill()
    with pytest.raises(InfrastructureError, match="from outside"):
        process.wait(60)
    with pytest.raises(InfrastructureError):
        sandbox.start("true", Result())
    assert sandbox.breach is None
