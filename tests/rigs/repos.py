"""A small paper's repository, which needs only Python.

The label is whether x is 50 or more. The code's threshold of 30 scores about 0.8.
"""

import random
import subprocess
from pathlib import Path

from curation.draft import Draft
from curation.environment.routes import Route
from curation.split import SplitOptions
from curation.steps import baseline, claim, data, environment, source
from tests.rigs.tiny import PREDICT, TRAIN

README = "# Leaves\n\n| Method | Tides accuracy |\n| --- | --- |\n| Ours | 80.0 |\n| Old | 61.5 |\n"
MIT = "MIT License\n\nPermission is hereby granted, free of charge, to any person\n"


def write_files(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    return Path(folder)


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files):
    write_files(folder, files)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "HEAD")


def leaves_repo(folder):
    chance = random.Random(0)
    values = [round(chance.uniform(0, 100), 4) for _ in range(600)]
    rows = "".join(f"{x},{int(x + chance.gauss(0, 12) >= 50)}\n" for x in values)
    files = {"README.md": README, "LICENSE": MIT, "train.py": TRAIN, "predict.py": PREDICT}
    commit(folder, files | {"all.csv": f"x,kind\n{rows}"})
    return folder


def quiet(line):
    pass


def ready_draft(home, folder, published=0.8) -> Draft:
    """A draft of that repository with its first five steps done."""
    draft = source.start(home, str(leaves_repo(folder / "leaves")), quiet)
    claim.confirm(draft, None, metric="accuracy", value=published, tolerance=0.1)
    environment.build(draft, Route(None, []), quiet)
    data.cut(draft, SplitOptions(source="all.csv", target="kind"))
    data.scan_draft(draft, quiet, fix_all=True)
    baseline.set_commands(draft, "python train.py", "python predict.py")
    return draft
