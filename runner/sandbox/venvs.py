"""Builds a task's virtual environment for the local sandbox.

No package's code runs on the host. Wheels are only unpacked there, and never is the environment's
Python started once they are in, for it would run their .pth files. All else is built in a sandbox.
"""

import os
import shlex
from pathlib import Path

import psutil
import uv
from packaging.requirements import InvalidRequirement, Requirement

from runner.files import remove_tree
from runner.sandbox import environments, installer, interpreters, layout
from runner.sandbox.base import Limits, Mount, SandboxSpec
from runner.sandbox.buildlog import BuildLog
from runner.sandbox.environments import REQUIREMENTS
from runner.sandbox.inside import finish
from runner.sandbox.interpreters import Interpreter
from runner.sandbox.namespaces import open_sandbox
from tasks.errors import BadInput, InfrastructureError
from tasks.schema import Environment

BUILD_SECONDS = 2 * 3600
_UV = "/opt/assay/uv"
_NOT_INHERITED = ("UV_LINK_MODE", "UV_NATIVE_TLS")
"""A symbolic link into uv's cache would dangle inside, and the second has a newer name."""
_ALWAYS_SHOWN = ("/usr", "/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust")
_MEND = "Check environment.pip and environment.python in task.toml."


def build(wanted: Environment, folder: Path, log: BuildLog) -> dict[str, object]:
    python = interpreters.find(wanted.python, folder / "python", log)
    venv = folder / "venv"
    requirements = folder / "requirements.txt"
    files = environments.write_requirements(wanted, folder, log.say)
    if wanted.pip:
        log.say(f"Installing {', '.join(wanted.pip)} for Python {python.version}")
    made_by_uv = _create(python, venv, log)
    if made_by_uv and python.prefix != Path("/usr"):
        _check_that_it_starts(python, folder, log)
    only_wheels = made_by_uv and all(map(_is_plain, wanted.pip))
    if not only_wheels or (wanted.pip and not _unpack_wheels(venv, requirements, log)):
        log.say("Building in a sandbox")
        _build_in_sandbox(python, folder, files, made_by_uv, log)

    packages = venv / "lib" / python.executable.name / "site-packages"
    if packages.resolve() != packages:
        raise BadInput(f"A package replaced site-packages with a link. {_MEND}")
    pins = finish.pins([str(packages)])
    for pattern in wanted.remove:
        if not finish.remove([str(packages)], pattern):
            raise environments.matches_nothing(pattern)
    if wanted.pip:
        log.say("Compiling bytecode")
        compile_all = [python.executable, "-I", "-S", "-W", "ignore", "-m", "compileall", "-qq"]
        log.run([*compile_all, "-j", "0", "-x", "/site-packages/.*/tests/", packages], os.environ)
        # After a power cut, the record of a finished build must not outlive its files.
        log.run(["sync", "--file-system", folder], os.environ)
    return {"prefix": str(python.prefix), "python": python.version, "pins": pins}


def _host_variables() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    return {**inherited, **installer.variables(), "UV_COMPILE_BYTECODE": "0"}


def _create(python: Interpreter, venv: Path, log: BuildLog) -> bool:
    """False for a Python that is too old for uv."""
    command = [uv.find_uv_bin(), "venv", "-qq", "--no-project", "--relocatable"]
    return log.run([*command, "--python", python.executable, venv], _host_variables())


def _is_plain(line: str) -> bool:
    """A name from an index, not an option, a path or an address."""
    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        return False
    return not requirement.url and not requirement.name.endswith((".whl", ".gz", ".zip"))


def _unpack_wheels(venv: Path, requirements: Path, log: BuildLog) -> bool:
    variables = _host_variables()
    command = [uv.find_uv_bin(), "pip", "install", "--no-build", *installer.uv_options(variables)]
    return log.run([*command, "--python", venv / "bin/python", "-r", requirements], variables)


def _build_in_sandbox(
    python: Interpreter, folder: Path, files: list[Mount], with_uv: bool, log: BuildLog
) -> None:
    settings = installer.variables()
    # A half-done install may share files with uv's cache, which this build must not change.
    remove_tree(folder / "venv")
    (folder / "venv").mkdir()
    mounts = [
        Mount(folder / "venv", layout.ENVIRONMENT, writable=True),
        *files,
        Mount(Path(uv.find_uv_bin()), _UV),
    ]
    for path in installer.local_paths(settings, folder.parents[1]):
        if not any(map(path.is_relative_to, _ALWAYS_SHOWN)):
            mounts.append(Mount(path, str(path)))
    script = _script(python, with_uv, installer.uv_options(settings))
    if not _run_inside(script, python, folder, mounts, log, settings | {"UV_LINK_MODE": "copy"}):
        raise log.failure("The task's packages could not be installed", _MEND)


def _check_that_it_starts(python: Interpreter, folder: Path, log: BuildLog) -> None:
    mounts = [Mount(folder / "venv", layout.ENVIRONMENT)]
    if not _run_inside("python -I -S -c ''", python, folder, mounts, log):
        raise InfrastructureError(
            f"{python.executable} cannot start in the sandbox, which shows no libraries outside "
            "/usr and Python's own folder. Install assay on a Python from the system, uv, pyenv "
            "or conda, or use --sandbox docker."
        )


def _run_inside(
    script: str,
    python: Interpreter,
    folder: Path,
    mounts: list[Mount],
    log: BuildLog,
    index_settings: dict[str, str] | None = None,
) -> bool:
    spec = SandboxSpec(
        run="build",
        environment=str(folder),
        scratch=folder / "scratch",
        limits=Limits(memory=psutil.virtual_memory().total, disk=200 * 2**30, processes=2048),
        mounts=mounts,
        workdir="/tmp",
        variables=index_settings or {},
        network=index_settings is not None,
    )
    sandbox = open_sandbox(spec, python.prefix, folder.parents[1], [])
    try:
        return sandbox.start(script, lambda _, data: log.feed(data)).wait(BUILD_SECONDS) == 0
    finally:
        sandbox.close()


def _script(python: Interpreter, with_uv: bool, uv_options: list[str]) -> str:
    base, venv = shlex.quote(str(python.executable)), layout.ENVIRONMENT
    if with_uv:
        install = f"{_UV} pip install {' '.join(uv_options)} --python {venv}/bin/python"
        create = f"{_UV} venv -q --allow-existing --python {base} {venv}"
        return f"{create} && {install} -r {REQUIREMENTS}"
    install = f"{venv}/bin/python -m pip install --no-cache-dir --no-compile"
    # The pip that comes with an old Python does not know today's wheel tags.
    upgrade = f"test ! -s {REQUIREMENTS} && exit; {install} -q --upgrade pip wheel"
    return f"{base} -m venv {venv} || exit; {upgrade}; {install} -r {REQUIREMENTS}"
