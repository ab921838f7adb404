"""What only the local sandbox has to get right."""

import marshal
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from runner import sandbox as sandboxes
from runner.sandbox import cgroups, environments, interpreters, venvs, view
from runner.sandbox.base import Mount
from runner.sandbox.inside import wire
from tasks.errors import BadInput, InfrastructureError
from tests.rigs.sandboxes import LIMITS, Result, python, run, task, write_wheel

SOURCE = Path(sandboxes.__file__).parents[2]


@pytest.fixture
def kind():
    return "local"


def test_the_user_is_not_root_and_owns_nothing_of_the_system(sandbox):
    assert run(sandbox, "id -un; id -u").text == "agent\n1000"
    assert run(sandbox, "ls /etc/shadow /etc/ssl/private /dev/mem /dev/kmsg /run").stdout == b""
    assert run(sandbox, "find /dev -type b") == Result(0)
    files = "find /proc /sys -path '/proc/[0-9]*' -prune -o -type f"
    writable = files + " -writable -exec test -f {} ';' -print"
    assert run(sandbox, writable).stdout == b""
    assert b"Read-only" in run(sandbox, "chmod 666 /dev/null").stderr


def test_the_hosts_packages_are_hidden(sandbox):
    folders = f"/usr/lib /usr/local/lib {interpreters.current().prefix}/lib"
    assert run(sandbox, f"find {folders} -maxdepth 3 -path '*/py*/*-packages/*'").stdout == b""


@pytest.mark.skipif(not shutil.which("gcc") or not shutil.which("git"), reason="needs gcc and git")
def test_the_hosts_tools_work(sandbox):
    build = "echo 'int main() { return 5; }' > a.c && cc a.c && git init -q && git add a.c"
    assert run(sandbox, f"{build} && ./a.out") == Result(5)


@pytest.mark.parametrize("name", ["HOME", "ASSAY_HOME"])
def test_a_home_or_store_under_usr_is_hidden(opener, monkeypatch, name):
    assert run(opener(), "ls /usr/share").text
    monkeypatch.setenv(name, "/usr/share")
    assert run(opener(), "ls /usr/share") == Result(0)


def test_only_the_interpreter_shows_of_the_folder_that_holds_it(tmp_path):
    packages = tmp_path / "lib/python3.11/site-packages"
    for folder in (packages, tmp_path / "bin", tmp_path / "share/assay"):
        folder.mkdir(parents=True)
    (tmp_path / "lib64").symlink_to("lib")
    steps = view.steps([], tmp_path, [tmp_path / "share/assay"], shm=1, network=False)
    ours = [(action, Path(path)) for action, path, _ in steps if path.startswith(str(tmp_path))]
    assert ours == [
        ("bind", tmp_path / "bin"),
        ("bind", tmp_path / "lib"),
        ("hide", packages),
        ("link", tmp_path / "lib64"),
    ]


def test_an_installation_under_usr_shows_only_its_interpreter():
    steps = view.steps([], Path("/usr/share"), [], shm=1, network=False)
    assert ("hide", "/usr/share", "") in steps
    steps = view.steps([], Path("/usr"), [], shm=1, network=False)
    assert ("hide", "/usr", "") not in steps


def test_a_link_in_a_read_only_mount_is_no_mount_point(opener):
    (opener.data / "more").symlink_to("/etc")
    with pytest.raises(InfrastructureError, match="no place to mount"):
        opener(mounts=[Mount(opener.repo, "/workspace/data/more")])


def test_a_tree_too_deep_to_measure_is_a_breach_and_is_removed(opener):
    spec = opener.spec(workdir="/tmp")
    sandbox = opener.backend.open(spec)
    run(sandbox, python("import os\nfor _ in range(2500): os.mkdir('a'); os.chdir('a')"))
    assert (run(sandbox, "sleep 600").status, sandbox.breach) == (137, "disk")
    sandbox.close()
    assert not spec.scratch.exists()


def test_an_init_that_fails_while_code_runs_earns_no_retry(sandbox):
    process = sandbox.start("sleep 600", Result())
    sandbox._outbox.put(wire.frame(wire.START, 9, marshal.dumps(None)))
    assert (process.wait(30), sandbox.breach) == (137, "processes")


def test_cgroups_go_with_the_sandbox(opener):
    parents = [Path(folder).parent for folder in cgroups.plan("tidy", LIMITS)]
    if not parents:
        pytest.skip("no cgroup is writable")
    pattern = cgroups._prefix(str(opener.folder)) + "*"
    sandbox = opener(run=str(opener.folder))
    made = [folder for parent in parents for folder in parent.glob(pattern)]
    assert len(made) == len(parents)
    assert all((folder / "cgroup.procs").read_text() for folder in made)
    sandbox.close()
    assert not any(folder.exists() for folder in made)


@pytest.mark.parametrize(
    ("subtree", "own_limit", "parent"),
    [("memory pids", "max", "user/shell"), ("", "max", "user"), ("", "1000000", None)],
)
def test_where_a_version_2_cgroup_goes(tmp_path, monkeypatch, subtree, own_limit, parent):
    own = tmp_path / "user/shell"
    own.mkdir(parents=True)
    (own / "cgroup.subtree_control").write_text(subtree)
    (own / "memory.max").write_text(own_limit + "\n")
    (tmp_path / "membership").write_text("0::/user/shell\n")
    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "membership")
    plan = cgroups.plan("run", LIMITS)
    found = [(Path(folder).parent, files["memory.max"]) for folder, files in plan.items()]
    assert found == ([(tmp_path / parent, str(LIMITS.memory))] if parent else [])


def test_an_image_needs_docker(backend, tmp_path):
    with pytest.raises(BadInput, match="--sandbox docker"):
        backend.prepare(task(tmp_path, image="debian"), print)


def test_an_unknown_backend_is_named(tmp_path):
    with pytest.raises(BadInput, match="local or docker"):
        sandboxes.backend("jail", tmp_path)


def test_site_packages_can_be_scanned(backend, wheels, tmp_path):
    write_wheel(wheels, "scanned", {"scanned/labels.csv": "1"})
    environment = backend.prepare(task(tmp_path, pip=["scanned"]), print)
    assert (environments.site_packages(environment) / "scanned/labels.csv").exists()


@pytest.mark.engines
@pytest.mark.parametrize(("version", "with_uv"), [("3.6", False), ("3.7", True), ("3.9", True)])
def test_an_older_python(opener, tmp_path, monkeypatch, version, with_uv):
    if not with_uv:
        monkeypatch.setattr(venvs, "_create", lambda *_: False)
    environment = opener.backend.prepare(task(tmp_path, python=version, pip=["six==1.16.0"]), print)
    assert "six==1.16.0" in environments.pins(environment)
    code = "import six, ssl, sys; print('%d.%d' % sys.version_info[:2])"
    assert run(opener(environment=environment), python(code)).text == version


def test_a_python_that_cannot_be_had_names_the_mend(backend, tmp_path, monkeypatch):
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InfrastructureError, match=r"uv python install 3\.99"):
        backend.prepare(task(tmp_path, python="3.99"), print)


@pytest.mark.engines
def test_the_whole_suite_as_an_ordinary_user():
    """With the system's Python, and copies of assay and its packages that anyone can read."""
    system = Path("/usr/bin/python{}.{}".format(*sys.version_info))
    if os.geteuid() != 0 or not system.exists():
        pytest.skip(f"needs root and {system}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([system, "-m", "venv", "--without-pip", folder / "venv"], check=True)
        shutil.copytree(Path(sys.prefix, "lib"), folder / "venv/lib", dirs_exist_ok=True)
        shutil.copy(Path(sys.prefix, "bin/uv"), folder / "venv/bin")
        for part in ("audit", "curation", "runner", "tasks", "tests"):
            shutil.copytree(SOURCE / part, folder / part)
        shutil.copy(SOURCE / "pyproject.toml", folder)
        subprocess.run(["chown", "-R", "4321:4321", folder], check=True)
        suite = subprocess.run(
            [folder / "venv/bin/python", "-m", "pytest", "-q", "tests/runner/sandbox"],
            cwd=folder,
            env={"HOME": name, "TMPDIR": name, "PATH": "/usr/bin:/bin"},
            user=4321,
            group=4321,
            extra_groups=[],
            capture_output=True,
            text=True,
        )
    assert suite.returncode == 0, suite.stdout[-6000:] + suite.stderr
