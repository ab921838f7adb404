"""Settles a model agent's program, key, price and skills when its run is queued.

All that comes from the user's settings goes into the spec or the run's folder, so a run is the
same whenever and wherever it starts.
"""

from collections.abc import Sequence
from pathlib import Path

from runner import keys
from runner.home import Home
from runner.settings import read_table
from runner.worker import skills
from runner.worker.agents import AGENTS, DECLARED, WITHOUT_MODEL
from runner.worker.agents.catalog import Declared, declared_agents
from runner.worker.agents.outside.packages import PACKAGES
from runner.worker.folder import RunFolder
from runner.worker.gateway.prices import find_price
from runner.worker.gateway.providers import find_providers
from runner.worker.spec import OwnProgram, RunSpec, Waiting
from tasks.errors import BadInput

_VENDORS = {"claude-code": "anthropic", "codex": "openai"}
_API_VENDORS = {"messages": "anthropic", "chat": "openai", "responses": "openai"}


def equip(home: Home, spec: RunSpec, brings_key: bool = True) -> RunSpec:
    """Runs on a cluster bring no key: they read the one that the user keeps there."""
    if spec.agent not in AGENTS:
        spec = _as_declared(home, spec)
    if spec.model is None:
        if spec.skills and spec.agent in ("command", *WITHOUT_MODEL):
            raise BadInput("Skills are for agents that use a model. Add --model, or remove them.")
        return spec
    if spec.agent in WITHOUT_MODEL:
        raise BadInput(f"{spec.agent} uses no model. Remove --model, or choose another agent.")
    if not (spec.model.strip() and spec.model.isprintable()):
        raise BadInput(f"{spec.model!r} is not a model's name. Give the id that its provider uses.")
    package = PACKAGES.get(spec.agent)
    if package and not package.is_installed(home.cache):
        raise BadInput(package.absent(home.path))
    if brings_key:
        _require_key(spec)
    price = find_price(spec.model, home.settings)
    if price is None and spec.cost is not None:
        raise BadInput(
            f"The price of {spec.model} is not known, so a cost budget could not be kept. Use "
            f"--tokens, or add its price in dollars a million tokens to {home.settings}:\n"
            f'[prices."{spec.model}"]\n'
            "input = ...\noutput = ...\ncache_read = ...\ncache_write = ..."
        )
    folders = _skill_folders(home, spec.skills)
    waiting = read_table(home.settings, "gateway", Waiting)
    settled = {"skills": list(folders), "skill_folders": folders}
    return spec.model_copy(update={**settled, "price": price, "waiting": waiting})


def give_skills(spec: RunSpec, folder: RunFolder) -> None:
    for source in spec.skill_folders.values():
        skills.copy_skill(skills.read_skill(source), folder.skills)


def _as_declared(home: Home, spec: RunSpec) -> RunSpec:
    known = declared_agents(home)
    if spec.agent not in known:
        names = ", ".join([*AGENTS, *known])
        raise BadInput(f"There is no agent {spec.agent!r}. Choose from {names}.")
    declared = known[spec.agent]
    changes = {
        "agent": declared.base or DECLARED,
        "program": None if declared.base else _program(home, spec.agent, declared),
        "model": spec.model or declared.model,
        "skills": [*declared.skills, *spec.skills],
        "options": declared.options | spec.options,
    }
    return spec.model_copy(update=changes)


def _program(home: Home, name: str, declared: Declared) -> OwnProgram:
    folder = declared.folder and (home.path / declared.folder.expanduser()).resolve()
    where = f"{home.settings} [agents.{name}]: the folder {folder}"
    if folder and not folder.is_dir():
        raise BadInput(f"{where} does not exist. Give the folder that holds the program.")
    if folder and (folder.is_relative_to(home.path) or home.path.is_relative_to(folder)):
        raise BadInput(f"{where} would show the agent assay's own state. Keep the two apart.")
    return OwnProgram(
        command=str(declared.command),
        resume=declared.resume,
        folder=folder,
        variables=declared.variables,
        version=declared.version,
    )


def _require_key(spec: RunSpec) -> None:
    providers = find_providers(keys.from_environment())
    vendor = _VENDORS.get(spec.agent) or _API_VENDORS.get(str(spec.options.get("api")))
    if vendor in providers if vendor else providers:
        return
    names = [name.upper() for name in ([vendor] if vendor else ["anthropic", "openai"])]
    raise BadInput(
        f"{spec.model} needs a key. Set {' or '.join(f'{name}_API_KEY' for name in names)}, "
        f"or {names[-1]}_BASE_URL for a server that needs none."
    )


def _skill_folders(home: Home, names: Sequence[str]) -> dict[str, Path]:
    folders: dict[str, Path] = {}
    for name in names:
        skill = skills.find_skill(name, home.skills)
        skills.check_size(skill)
        if folders.setdefault(skill.name, skill.folder) != skill.folder:
            raise BadInput(f"Two skills are named {skill.name}. Rename the folder of one.")
    return folders
