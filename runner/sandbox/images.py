"""Builds a task's Docker image: a base, then its packages on top."""

import hashlib
import json
import re
import shlex
import tarfile
from pathlib import Path
from typing import IO, Any

import docker
import uv
from docker.errors import APIError, ImageNotFound

from runner.sandbox import engine, environments, installer
from runner.sandbox.base import Mount
from runner.sandbox.buildlog import BuildLog
from runner.sandbox.containers import INSIDE, bind
from runner.sandbox.inside.finish import REPORT
from tasks.errors import BadInput
from tasks.folder import Task
from tasks.schema import Environment

REPOSITORY = "assay-environment"
_HOST = "/opt/assay/host"
"""Where the host's wheels and certificates go. At their own paths they would cover the image's."""
_BUILD_LABEL = "assay.build"
_BESIDE_THE_DOCKERFILE = ("repo", "requirements*.txt", "environment.yml", "environment.yaml")
_SCRIPT = """
python=$(command -v python3 || command -v python)
"$python" -c 'import ctypes, sys; sys.exit(sys.version_info < (3, 7))' || {
    echo "The image needs Python 3.7 or newer on its PATH."; exit 1; }
test "${python%3}" -ef "$python" || ln -sf python3 "${python%3}"
if test -s $requirements; then
    export PIP_BREAK_SYSTEM_PACKAGES=1
    if /opt/assay/uv pip list --no-cache --python "$python" >/dev/null 2>&1; then
        /opt/assay/uv pip install --no-cache --break-system-packages --compile-bytecode \\
            $uv_options --python "$python" -r $requirements || exit
    else
        "$python" -m pip install --no-cache-dir -r $requirements || exit
    fi
fi
exec "$python" -I /opt/assay/inside/finish.py "$@"
"""


def find(api: docker.APIClient, name: str, log: BuildLog) -> str:
    """The image's id. It is pulled only if the engine lacks it."""
    try:
        try:
            return str(engine.describe(api, name)["Id"])
        except ImageNotFound:
            log.say(f"Pulling {name}")
        for step in api.pull(name, stream=True, decode=True):
            if not step.get("progressDetail"):
                log.say(step.get("error") or f"{step.get('id', '')} {step.get('status', '')}")
        return str(engine.describe(api, name)["Id"])
    except APIError as error:
        log.say(str(error.explanation))
        raise log.failure(
            f"The image {name} cannot be had",
            "Check environment.image in task.toml, or [docker] image in settings.toml.",
        ) from None


def pack_context(task: Task, dockerfile: str, archive: IO[bytes]) -> tuple[str, str]:
    """Write the build's context, which never has test data. Returns the file's name, and a hash."""
    root = task.path.resolve()
    file = (root / dockerfile).resolve()
    is_hidden = file.is_relative_to(root / "test") or file.is_relative_to(root / "val")
    if is_hidden or not file.is_relative_to(root) or not file.is_file():
        raise BadInput(
            f"environment.dockerfile is {dockerfile!r}. Name a file of the task folder, "
            "outside test/ and val/."
        )
    if file.parent == root:
        context = root
        paths = {file, *(path for name in _BESIDE_THE_DOCKERFILE for path in root.glob(name))}
    else:
        context = root / file.relative_to(root).parts[0]
        paths = set(context.iterdir())
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path in sorted(paths):
            tar.add(path, path.name, filter=_timeless)
    archive.seek(0)
    digest = hashlib.sha256()
    while block := archive.read(2**20):
        digest.update(block)
    archive.seek(0)
    return str(file.relative_to(context)), digest.hexdigest()


def _timeless(member: tarfile.TarInfo) -> tarfile.TarInfo:
    mode = 0o755 if member.mode & 0o100 else 0o644
    member.mode, member.mtime = mode, 0
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def build_dockerfile(api: docker.APIClient, context: IO[bytes], name: str, log: BuildLog) -> str:
    image = None
    try:
        for step in api.build(
            fileobj=context,
            custom_context=True,
            dockerfile=name,
            rm=True,
            forcerm=True,
            decode=True,
            network_mode=engine.build_network(api),
        ):
            log.feed(step.get("stream", "").encode())
            log.say(step.get("error", ""))
            image = None if "error" in step else step.get("aux", {}).get("ID", image)
    except APIError as error:
        log.say(str(error.explanation))
    if not image:
        raise log.failure("The task's Dockerfile could not be built", "Mend the Dockerfile.")
    return str(image)


def finish(
    api: docker.APIClient, base: str, wanted: Environment, folder: Path, log: BuildLog
) -> dict[str, object]:
    """Install the task's packages in a container of `base`, and keep it as an image."""
    # One engine may serve several stores, and each removes only its own images.
    tag = hashlib.sha256(bytes(folder)).hexdigest()[:24]
    engine.remove_labelled(api, f"{_BUILD_LABEL}={tag}")
    container = api.create_container(
        base,
        entrypoint=["/bin/sh", "/opt/assay/build.sh"],
        command=wanted.remove,
        user="0:0",
        working_dir="/",
        labels={_BUILD_LABEL: tag},
        use_config_proxy=False,
        host_config=api.create_host_config(
            mounts=[bind(mount) for mount in _build_mounts(wanted, folder, log)],
            network_mode=engine.build_network(api) if wanted.pip else "none",
            security_opt=["no-new-privileges"],
        ),
    )["Id"]
    try:
        report = _run(api, container, log)
        if wanted.python and not f"{report['python']}.".startswith(f"{wanted.python}."):
            raise BadInput(
                f"environment.python is {wanted.python}, but the image has Python "
                f"{report['python']}. Choose another image, or use --sandbox local."
            )
        if unmatched := report.pop("unmatched"):
            raise environments.matches_nothing(unmatched[0])
        api.commit(container, REPOSITORY, tag, conf={"Labels": {_BUILD_LABEL: ""}})
    finally:
        (folder / "build.sh").unlink()
        engine.remove_container(api, container)
    return {**report, "image": f"{REPOSITORY}:{tag}"}


def _build_mounts(wanted: Environment, folder: Path, log: BuildLog) -> list[Mount]:
    """Settings travel in a mounted script, since variables would be kept in the image."""
    settings = installer.variables() if wanted.pip else {}
    paths = installer.local_paths(settings, folder.parents[1])

    def inside(word: re.Match[str]) -> str:
        path = word[0].removeprefix("file://")
        is_mounted = any(map(Path(path).is_relative_to, paths))
        return word[0].replace(path, _HOST + path) if is_mounted else word[0]

    lines = [f"uv_options={' '.join(installer.uv_options(settings))}"]
    lines.append(f"requirements={environments.REQUIREMENTS}")
    for name, value in settings.items():
        lines.append(f"export {name}={shlex.quote(re.sub('[^ ,]+', inside, value))}")
    (folder / "build.sh").touch(mode=0o600)
    (folder / "build.sh").write_text("\n".join(lines) + _SCRIPT)
    return [
        *(Mount(path.resolve(), f"{_HOST}{path}") for path in paths),
        INSIDE,
        Mount(Path(uv.find_uv_bin()), "/opt/assay/uv"),
        Mount(folder / "build.sh", "/opt/assay/build.sh"),
        *environments.write_requirements(wanted, folder, log.say),
    ]


def _run(api: docker.APIClient, container: str, log: BuildLog) -> dict[str, Any]:
    output = api.attach(container, stream=True)
    api.start(container)
    tail = b""
    for data in output:
        tail = (tail + data)[-(2**20) :]
        if REPORT.encode() not in tail:
            log.feed(data)
    report = tail.decode(errors="replace").partition(REPORT)[2]
    if api.wait(container)["StatusCode"] != 0 or not report:
        raise log.failure(
            "The task's image could not be built", "Check [environment] in task.toml."
        )
    return dict(json.loads(report.splitlines()[0]))
