"""What only the Docker sandbox has to get right."""

import os
import tarfile
import tempfile

import docker
import pytest

from runner import sandbox as sandboxes
from runner.sandbox import containers, environments, images
from runner.sandbox.base import SandboxSpec
from tasks.errors import BadInput
from tests.rigs import tiny
from tests.rigs.docker import IMAGE
from tests.rigs.sandboxes import LIMITS, Result, python, run, task, write_wheel


@pytest.fixture
def kind():
    return "docker"


def labelled(engine, run_id):
    return engine.api.containers(all=True, filters={"label": f"assay.run={run_id}"})


@pytest.mark.engines
def test_clean_up_removes_only_the_runs_own_containers(opener, engine):
    engine.api.create_container(IMAGE, "true", labels={"assay.run": "dead"})
    alive = opener(run="dead-not")
    opener.backend.clean_up("dead")
    assert (labelled(engine, "dead"), run(alive, "true").status) == ([], 0)
    (container,) = labelled(engine, "dead-not")
    config = engine.api.inspect_container(container)["HostConfig"]
    assert (config["Privileged"], config["NetworkMode"]) == (False, "none")
    alive.close()
    assert labelled(engine, "dead-not") == []


@pytest.mark.engines
def test_a_dockerfile_with_packages_on_top(opener, wheels, tmp_path):
    write_wheel(wheels, "extra", {"extra.py": "print('extra')"})
    (opener.repo / "note").write_text("one")
    lines = [f"FROM {IMAGE}", "COPY . /context", "ENV MODE=fast NVIDIA_VISIBLE_DEVICES=all"]
    lines += ['ENTRYPOINT ["false"]', "VOLUME /cache", "USER nobody"]
    (tmp_path / "Dockerfile").write_text("\n".join(lines))
    wanted = task(tmp_path, dockerfile="Dockerfile", pip=["extra"])
    first = opener.backend.prepare(wanted, print)
    assert opener.backend.prepare(wanted, pytest.fail) == first
    sandbox = opener(environment=first)
    command = f"{python('import extra')}; echo $MODE $NVIDIA_VISIBLE_DEVICES; cat /context/repo/*"
    assert run(sandbox, command) == Result(0, b"extra\nfast void\none")
    assert b"FIND_LINKS" not in run(sandbox, "env; cat /opt/assay/build.sh").stdout
    (opener.repo / "note").write_text("two")
    assert opener.backend.prepare(wanted, print) != first


@pytest.mark.engines
@pytest.mark.parametrize(
    ("step", "words"),
    [("RUN echo broken step; exit 1", "broken step"), ("RUN rm /usr/bin/python3", "needs Python")],
)
def test_a_bad_dockerfile_says_why(backend, tmp_path, step, words):
    (tmp_path / "Dockerfile").write_text(f"FROM {IMAGE}\n{step}\n")
    with pytest.raises(BadInput, match=words):
        backend.prepare(task(tmp_path, dockerfile="Dockerfile"), print)


@pytest.mark.engines
def test_an_image_with_another_python_is_refused(backend, tmp_path):
    with pytest.raises(BadInput, match="the image has Python"):
        backend.prepare(task(tmp_path, python="3.8"), print)


@pytest.mark.engines
def test_the_base_from_settings_is_rebuilt_when_pruned(backend, engine, home, monkeypatch):
    monkeypatch.delenv("ASSAY_DOCKER_IMAGE")
    home.settings.write_text(f'[docker]\nimage = "{IMAGE}"\n')
    backend = sandboxes.backend("docker", home.environments)
    image = environments.record(backend.prepare(task(home.path), print))["image"]
    engine.api.remove_image(image)
    backend.prepare(task(home.path), print)
    assert engine.api.images(image)
    sandboxes.forget(*home.environments.iterdir())
    assert not engine.api.images(image)


@pytest.mark.engines
def test_files_belong_to_an_ordinary_user(opener, monkeypatch):
    monkeypatch.setattr(containers, "_user", lambda info: (4321, 4321))
    opener.repo.chmod(0o777)
    previous = os.umask(0)
    try:
        sandbox = opener()
    finally:
        os.umask(previous)
    assert run(sandbox, "touch made; id -un").text == "agent"
    assert (opener.repo / "made").stat().st_uid == 4321


@pytest.mark.engines
def test_a_whole_run(backend, engine, tmp_path):
    tiny.assay("task", "add", tiny.write_task(tmp_path / "tiny"))
    tiny.assay("task", "verify", "tiny", "--sandbox", "docker")
    command = f"test -e /.dockerenv && {tiny.BETTER} && validate && submit"
    (done,) = tiny.assay("run", "tiny", "--sandbox", "docker", "--command", command, "--json")
    assert (done["score"], done["ending"]["reason"]) == (0.95, "finished")
    assert engine.api.containers(all=True, filters={"label": "assay.run"}) == []


def test_the_context_never_holds_data(tmp_path):
    for name in ("Dockerfile", "requirements.txt", "score.py", "repo/a.py", "test/labels/a.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "repo/link").symlink_to("../test")
    with tempfile.TemporaryFile() as archive:
        images.pack_context(task(tmp_path), "Dockerfile", archive)
        with tarfile.open(fileobj=archive) as tar:
            names = tar.getnames()
        assert names == ["Dockerfile", "repo", "repo/a.py", "repo/link", "requirements.txt"]
        with pytest.raises(BadInput, match="outside test/"):
            images.pack_context(task(tmp_path), "repo/link/labels/a.csv", archive)


def test_gpus_are_asked_for_by_uuid_and_never_by_privilege(tmp_path):
    api = docker.APIClient(f"unix://{tmp_path}/unused", version="1.41")
    spec = SandboxSpec("run", "", tmp_path, LIMITS, gpus=["GPU-a", "MIG-b"])
    config = containers.host_config(api, spec, [], {})
    (request,) = config["DeviceRequests"]
    assert (request["DeviceIDs"], request["Count"]) == (["GPU-a", "MIG-b"], 0)
    assert not config.get("Privileged")


def test_an_absent_engine_names_the_mend(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")
    assert "--sandbox local" in sandboxes.backend("docker", tmp_path).problem()
