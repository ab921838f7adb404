"""Drafts from a checkout of DeltaML-Bench or Agent4Sci. None of a suite's code is run."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from curation.catalog.dump import arxiv_id
from curation.draft import Draft
from curation.environment.code import read_text
from curation.paper.claims import Claim
from curation.steps import claim, source
from runner.home import Home
from tasks.errors import BadInput
from tasks.schema import Direction

_REGISTRY = "agent4sci/registry.yaml"
_POLICIES = "deltamlbench_inspect/evaluation_policies.yaml"
_DIRECTIONS: dict[object, Direction] = {"maximize": "max", "minimize": "min"}


@dataclass
class _Listed:
    """What a suite says of one task."""

    name: str
    facts: dict[str, str]
    lacks: list[str]
    config: dict[str, Any] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)


def is_suite(folder: Path) -> bool:
    return (folder / _REGISTRY).is_file() or bool(_deltaml_folders(folder))


def import_suite(home: Home, folder: Path) -> list[Draft]:
    """A draft that exists already is left as it is."""
    listed = list(_agent4sci(folder) if (folder / _REGISTRY).is_file() else _deltaml(folder))
    return [Draft.find(home, task.name) or _draft(home, task) for task in listed]


def _draft(home: Home, task: _Listed) -> Draft:
    draft = Draft.create(home, task.name)
    draft.configure(**task.config)
    offers = [offer.model_dump() for offer in task.claims]
    source.record(draft, task.facts | {"lacks": task.lacks, "offers": offers})
    if task.claims:
        with suppress(BadInput):  # an unknown direction is asked for in the claim step
            claim.confirm(draft, task.claims[0])
    return draft


def _yaml(file: Path) -> dict[str, Any]:
    try:
        return _table(yaml.safe_load(read_text(file)))
    except (yaml.YAMLError, RecursionError, ValueError):
        raise BadInput(f"{file} is not valid YAML. Check the suite out again.") from None


def _table(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _agent4sci(folder: Path) -> Iterator[_Listed]:
    readme = read_text(folder / "README.md")
    for name, entry in _yaml(folder / _REGISTRY).items():
        fields = {key: value for key, value in _table(entry).items() if isinstance(value, str)}
        if "image" not in fields:
            raise BadInput(f"{folder / _REGISTRY}: {name} has no image. Check the suite out again.")
        link = re.search(rf"\[{re.escape(str(name))}\]\((\S+?)\)", readme)
        facts = {"suite": "Agent4Sci", "title": f"{name}: {fields.get('task', '')}".strip(": ")}
        yield _Listed(
            source.slug(f"agent4sci {name}"),
            facts | ({"paper_link": arxiv_id(link[1]) or link[1]} if link else {}),
            [
                f"Its code, paper and metric are inside the image {fields['image']}, under "
                "/workspace. Copy them out.",
                "Its data is downloaded when that image starts, and a run has no network.",
            ],
            {
                "domain": fields.get("domain", "other").lower(),
                "environment": {"image": fields["image"]},
                "resources": {"gpus": 1},
            },
        )


def _deltaml_folders(folder: Path) -> list[Path]:
    patterns = ("pwc_*", "deltamlbench/pwc_*", "archive/old_tasks/pwc_*")
    found = [path for pattern in patterns for path in sorted(folder.glob(pattern)) if path.is_dir()]
    return found if any((path / "manifest.yaml").is_file() for path in found) else []


def _deltaml(folder: Path) -> Iterator[_Listed]:
    policies = _yaml(folder / _POLICIES)
    for task in _deltaml_folders(folder):
        readme, steps = read_text(task / "README.md"), read_text(task / "build_steps.json")
        facts = {"suite": "DeltaML-Bench"}
        for key, pattern in (
            ("title", r"\*\*(?:Paper|Title)\W*\*\*\W*([^\n\]\"]+)"),
            ("paper_link", r"arxiv\.org/(?:abs|pdf)/(\d{4}\.\d{4,5})"),
            ("code_link", r"(https://github\.com/(?!METR/)[\w-]+/[\w.-]*\w)"),
        ):
            if match := re.search(pattern, readme):
                facts[key] = match[1]
        claims = _policy_claims(_table(policies, "tasks", task.name, "metrics"))
        claims = claims or _scorer_claims(task / "assets" / "score.py")
        lacks = ["It has no hidden test set: the suite trusts the agent's own evaluate()."]
        if stored := re.search(r"benchmarking_tasks_repos/[\w.-]+", steps):
            lacks.append(f"The suite keeps its code, paper and data in gs://{stored[0]}.")
        if not claims:
            lacks.append("It is a stub in the suite, with no baseline.")
        if "archive" in task.relative_to(folder).parts:
            lacks.append("The suite has archived it as saturated or redundant.")
        config = {"resources": _resources(_table(_yaml(task / "manifest.yaml"), "tasks", "main"))}
        yield _Listed(source.slug(task.name), facts, lacks, config, claims)


def _resources(variant: dict[str, Any]) -> dict[str, object]:
    asked = _table(variant, "resources")
    cores, memory = asked.get("cpus"), asked.get("memory_gb")
    return {
        "gpus": 1 if asked.get("gpu") else None,
        "cores": cores if isinstance(cores, int) else None,
        "memory": f"{memory}GB" if isinstance(memory, int) else None,
    }


def _claim(metric: object, value: object, direction: Direction | None = None) -> Iterator[Claim]:
    if isinstance(value, int | float) and abs(value) < 1e300:
        name = str(metric).replace("_", " ").strip()
        yield Claim(
            method="", dataset="", metric=name, value=value, direction=direction, source="suite"
        )


def _policy_claims(metrics: dict[str, Any]) -> list[Claim]:
    claims: list[Claim] = []
    for name, policy in metrics.items():
        direction = _DIRECTIONS.get(str(_table(policy).get("direction")))
        claims += _claim(name, _table(policy).get("baseline"), direction)
    return claims


def _scorer_claims(file: Path) -> list[Claim]:
    match = re.search(r"(?m)^BASELINE_METRICS *= *(\{[^{}]{0,2000}\})", read_text(file))
    try:
        baselines = _table(ast.literal_eval(match[1])) if match else {}
    except (ValueError, SyntaxError, TypeError):
        return []
    return [offer for name, value in baselines.items() for offer in _claim(name, value)]
