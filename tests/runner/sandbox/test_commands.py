"""Conformance: running commands."""

import hashlib
import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from runner import sockets
from runner.sandbox.base import Mount
from tasks.errors import InfrastructureError
from tests.rigs.sandboxes import MB, Result, eventually, python, run


def test_streams_and_statuses(sandbox):
    assert run(sandbox, "echo out; echo err >&2; exit 7") == Result(7, b"out\n", b"err\n")
    assert run(sandbox, "") == Result(0)
    assert run(sandbox, "no-such-program").status == 127
    assert run(sandbox, "kill -TERM $$").status == 143
    assert run(sandbox, "yes | head -1") == Result(0, b"y\n")
    assert run(sandbox, "cat") == Result(0)
    assert run(sandbox, "echo 'é 漢'; pwd").text == "é 漢\n/workspace/repo"


@pytest.mark.parametrize("command", ["echo \0", "echo " + "x" * MB], ids=["nul", "huge"])
def test_a_command_that_cannot_start_fails_alone(sandbox, command):
    result = run(sandbox, command)
    assert (result.status, b"could not start" in result.stderr) == (126, True)
    assert run(sandbox, "true").status == 0


def test_binary_input_comes_back_whole(sandbox):
    data, result = os.urandom(3 * MB), Result()
    process = sandbox.start("cat", result, with_input=True)
    process.write(data)
    process.close_input()
    assert process.wait(60) == 0
    assert hashlib.sha256(result.stdout).digest() == hashlib.sha256(data).digest()
    process.write(b"late")
    process.kill()
    assert process.wait() == 0


def test_input_line_by_line(sandbox):
    result = Result()
    process = sandbox.start('while read x; do echo "<$x>"; done', result, with_input=True)
    process.write(b"a\n")
    assert eventually(lambda: result.stdout == b"<a>\n")
    process.write(b"b\n")
    assert eventually(lambda: result.stdout == b"<a>\n<b>\n")


def test_unread_input_blocks_nothing(sandbox):
    process = sandbox.start("sleep 600", Result(), with_input=True)
    process.write(bytes(8 * MB))
    assert run(sandbox, "echo alive").text == "alive"
    assert process.wait(0.01) is None


def test_one_huge_line_comes_in_small_pieces(sandbox):
    sizes = []
    process = sandbox.start(f"head -c {100 * MB} /dev/zero", lambda _, d: sizes.append(len(d)))
    assert process.wait(120) == 0
    assert (sum(sizes), max(sizes) <= 2**16) == (100 * MB, True)


def test_a_background_child_neither_delays_the_end_nor_dies_of_it(opener, sandbox):
    child = "until test -e go; do sleep 0.02; done; echo late && touch survived"
    assert run(sandbox, f"({child}) & echo done") == Result(0, b"done\n")
    (opener.repo / "go").touch()
    assert eventually((opener.repo / "survived").exists)
    assert run(sandbox, "yes & exit 3").status == 3


def test_kill_takes_the_children_and_spares_other_commands(sandbox):
    other = sandbox.start("exec sleep 600", Result())
    process = sandbox.start("setsid sleep 601 & (sleep 601 &); sleep 601", Result())
    count = "cat /proc/[0-9]*/cmdline | tr '\\0' '\\n' | grep -c '^60[1]$'"
    assert eventually(lambda: run(sandbox, count).text == "3")
    process.kill()
    assert process.wait(30) == 137
    assert eventually(lambda: run(sandbox, count).text == "0")
    assert other.wait(0) is None


def test_commands_overlap_from_many_threads(sandbox):
    with ThreadPoolExecutor(8) as pool:
        texts = list(pool.map(lambda number: run(sandbox, f"echo {number}").text, range(60)))
    assert texts == [str(number) for number in range(60)]


def test_variables_and_path(opener, tmp_path):
    tools = tmp_path / "tools, with: odd name"
    tools.mkdir()
    for name in ("submit", "python"):
        (tools / name).write_text("#!/bin/sh\necho tool")
        (tools / name).chmod(0o755)
    sandbox = opener(mounts=[Mount(tools, "/my tools")], path=["/my tools"], variables={"A": "1"})
    assert run(sandbox, 'echo "$A $B"', variables={"B": "$(x) 'y'"}).text == "1 $(x) 'y'"
    assert run(sandbox, f'echo "[$B]"; submit; {python("print(2)")}').text == "[]\ntool\n2"
    assert run(sandbox, "touch '/my tools/new'").status != 0


def test_files_belong_to_the_user(opener, sandbox):
    assert run(sandbox, "mkdir a && printf '\\377\\0' > a/b && chmod 750 a/b").status == 0
    file = opener.repo / "a/b"
    assert (file.read_bytes(), file.stat().st_uid) == (b"\xff\0", os.geteuid())
    assert file.stat().st_mode & 0o777 == 0o750


def test_what_training_code_expects(sandbox):
    code = """
import getpass, multiprocessing, os, pwd, pty, socket, sqlite3, ssl, tempfile
assert pwd.getpwuid(os.getuid()).pw_dir == os.environ["HOME"]
open(os.path.expanduser("~/cache"), "w").close()
tempfile.TemporaryFile(), pty.openpty()
assert multiprocessing.Pool(3).map(abs, [-1, -2]) == [1, 2]
server = socket.create_server(("localhost", 0))
socket.create_connection((socket.gethostname(), server.getsockname()[1]))
shm = os.statvfs("/dev/shm")
print(shm.f_blocks * shm.f_frsize >> 20)
"""
    assert run(sandbox, python(code)) == Result(0, b"512\n")
    assert run(sandbox, "bash -c 'cat <(echo a) > /dev/stdout'").text == "a"


def test_a_port_reaches_its_socket(opener, tmp_path):
    (tmp_path / "link").mkdir()
    server = sockets.listen(tmp_path / "link/gateway")

    def answer():
        with server, server.accept()[0] as client, client.makefile("rb") as request:
            client.sendall(request.read().upper())

    threading.Thread(target=answer, daemon=True).start()
    ports = {8123: "/link/gateway", 8124: "/link/absent"}
    sandbox = opener(mounts=[Mount(tmp_path / "link", "/link")], ports=ports)
    code = """
import socket
assert socket.create_connection(("127.0.0.1", 8124)).recv(1) == b""
client = socket.create_connection(("127.0.0.1", 8123))
client.sendall(b"x" * 500000)
client.shutdown(socket.SHUT_WR)
print(client.makefile().read().count("X"))
"""
    assert run(sandbox, python(code)) == Result(0, b"500000\n")


def test_a_reader_that_fails_ends_its_command_and_is_heard(sandbox):
    def full(stream, data):
        raise OSError("no room for the journal")

    with pytest.raises(OSError, match="no room"):
        sandbox.start("yes", full).wait(30)
    assert run(sandbox, "true").status == 0


def test_use(sandbox):
    result = Result()
    code = "import time\nx = b'x' * (60 << 20)\nwhile time.process_time() < 0.2: pass\nprint()\n"
    sandbox.start(python(code + "time.sleep(600)"), result)
    assert eventually(lambda: result.stdout)
    use = sandbox.use()
    assert (use.cpu_seconds >= 0.15, 60 * MB < use.memory < 100 * MB) == (True, True)


def test_a_shell_opens_inside(opener, sandbox):
    keys = b"tty > seen; pwd >> seen; echo $((6 * 7)); exit\n"
    shell = subprocess.run(sandbox.shell_command(), input=keys, capture_output=True, timeout=60)
    assert b"42" in shell.stdout
    assert (opener.repo / "seen").read_text().split() == ["/dev/pts/0", "/workspace/repo"]


def test_a_missing_mount_is_named_and_leaves_nothing(opener, tmp_path):
    spec = opener.spec(mounts=[Mount(tmp_path / "absent", "/x")])
    with pytest.raises(InfrastructureError, match="absent"):
        opener.backend.open(spec)
    assert not spec.scratch.exists()


def test_the_backend_reports_no_problem(backend):
    assert backend.problem() is None
