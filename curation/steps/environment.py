"""Step 3: an environment that builds, with exact versions."""

import json
from collections.abc import Sequence

from curation.draft import Draft, Log
from curation.environment import faults, pins
from curation.environment.code import outside_imports, python_files
from curation.environment.routes import Inferred, Route, RouteName, infer
from curation.source.checkout import files_in
from curation.trial import Trial, draft_task, sandbox_name, trial
from runner.sandbox import environments
from tasks.errors import AssayError, BadInput

_TRY_IMPORTS = """
import json
failed = []
for where, statement in json.load(open("assay-imports.json")):
    try:
        exec(statement, {})
    except BaseException as error:
        failed.append([where, "%s: %s" % (type(error).__name__, str(error)[:200])])
print("\\nFAILED " + json.dumps(failed[:40]))
"""
_IMPORT_SECONDS = 600


def inferred(draft: Draft) -> Inferred:
    draft.require("source")
    return infer(draft.repo, draft.step("source").details.get("date", ""))


def plan(
    draft: Draft,
    route: RouteName | None = None,
    python: str | None = None,
    add: Sequence[str] = (),
    drop: Sequence[str] = (),
) -> Route:
    """What to build. With no route named, it starts from the last build, or else the advised."""
    last, configured = draft.step("environment").details, draft.config().get("environment", {})
    if route is None and configured:
        by_hand = configured.get("pip", []) != last.get("pins")
        base = Route(
            configured.get("python"), configured.get("pip", []) if by_hand else last["wanted"]
        )
    else:
        found = inferred(draft)
        base = found.routes[route or found.advised]
    wanted = {pins.name_of(line): line for line in (*base.pip, *add)}
    dropped = set(map(pins.name_of, drop))
    return Route(python or base.python, [wanted[name] for name in wanted if name not in dropped])


def build(draft: Draft, route: Route, log: Log, *, mend: bool = False) -> None:
    """Build it, pin it, and try the repository's imports in it."""
    draft.require("source")
    for line in route.pip:
        pins.name_of(line)
    before = draft.config().get("environment", {})
    draft.configure(environment={"python": route.python, "pip": route.pip})
    try:
        in_image = sandbox_name(draft_task(draft)) == "docker"
    except BadInput:
        draft.configure(environment={key: before.get(key) for key in ("python", "pip")})
        raise
    log("Resolving versions")
    exact = None if in_image else pins.resolve(route.pip, route.python)
    draft.configure(environment={"pip": exact or route.pip})
    draft.note("environment", wanted=route.pip, pins=exact or route.pip)
    try:
        with trial(draft, log) as sandbox:
            installed = environments.pins(sandbox.stages.environment)
            mended = faults.mend(draft.repo, installed) if mend else []
            problems = _problems(draft, sandbox, installed)
    except AssayError as error:
        causes = faults.in_output(str(error))
        why = " ".join(causes) or str(error).partition("\n")[0]
        draft.finish("environment", "The build failed", {"problems": []}, status="failed", why=why)
        raise type(error)("\n".join([str(error), *causes])) from None
    if in_image:  # the image's own packages are not for pip to install again
        asked = set(map(pins.name_of, route.pip))
        installed = [pin for pin in installed if pins.name_of(pin) in asked]
    exact = exact or pins.portable(installed, route.pip)
    draft.configure(environment={"pip": exact})
    python = f"Python {route.python}" if route.python else "today's Python"
    details = {"pins": exact, "problems": problems, "mended": mended}
    draft.finish("environment", f"{python}, {len(exact)} packages pinned", details)


def _problems(draft: Draft, sandbox: Trial, installed: list[str]) -> list[str]:
    """Known faults in the code, and imports that fail. The task may never reach either."""
    files = python_files(draft.repo)
    problems, explained = [], set()
    has_gpu = sandbox.stages.task.config.resources.gpus > 0
    for fault, places in faults.in_code(files).items():
        if faults.breaks(fault, installed) and not (has_gpu and "cuda" in fault.code):
            can = " assay can mend this." if fault.replacement else ""
            problems.append(f"{', '.join(places[:3])}: {fault.cause} {fault.mend}{can}")
            explained.update(places)
    statements = {
        line: where for _, line, where in outside_imports(files) if where not in explained
    }
    if not statements:
        return problems
    sandbox.log("Trying the imports")
    pairs = [[where, line] for line, where in statements.items()]
    (sandbox.repo / "assay-imports.json").write_text(json.dumps(pairs))
    (sandbox.repo / "assay-imports.py").write_text(_TRY_IMPORTS)
    output = sandbox.run("python assay-imports.py", _IMPORT_SECONDS, quiet=True)
    failed = json.loads(output.rpartition("FAILED ")[2].partition("\n")[0])
    errors = {error: where for where, error in failed}
    return problems + [
        " ".join([f"{where}: {error}.", *faults.in_output(error)])
        for error, where in errors.items()
    ]


def try_command(draft: Draft, command: str, log: Log) -> str:
    """Run a command on a copy of the repository. What it makes is kept for the split."""
    with trial(draft, log) as sandbox:
        sandbox.run(command, sandbox.stages.task.config.resources.train_time)
        made = [
            path.relative_to(sandbox.repo)
            for path in files_in(sandbox.repo)
            if path.is_file() and not path.is_symlink()
        ]
        made = [name for name in made if not (draft.repo / name).exists()]
        for name in made:
            (draft.made / name).parent.mkdir(parents=True, exist_ok=True)
            (sandbox.repo / name).replace(draft.made / name)
    kept = f" The split can use what it made: {', '.join(map(str, made[:5]))}." if made else ""
    return f"It exited cleanly.{kept}"
