"""Makes the small store that later releases must open: `python -m tests.rigs.release_store`.

Run it once for each new store format. An archive that was released never changes.
"""

import json
import os
import tarfile
import tempfile
from pathlib import Path

from runner.store.schema import FORMAT
from tests.rigs.tiny import BETTER, assay, write_task

RELEASES = Path(__file__).parents[1] / "runner" / "store" / "releases"
QUESTIONS = [
    "task list",
    "runs list --all",
    "runs logs r4",
    "review list",
    "campaign list",
    "results",
]
CAMPAIGN = 'tasks = ["tiny"]\nagents = ["sweep"]\nallocations = ["1x5m"]\n'
OUTCOMES = "task,agent,direction,baseline,score,verdict\nother,imported,min,2,1,clean\n"
KEPT = ["assay.db", "tasks/*/", "runs/*/journal.jsonl", "runs/*/snapshots", "runs/*/output"]


def fill(folder):
    (folder / "study.toml").write_text(CAMPAIGN)
    (folder / "outcomes.csv").write_text(OUTCOMES)
    assay("task", "add", write_task(folder / "tiny"))
    assay("task", "verify", "tiny")
    assay("run", "tiny", "--command", f"{BETTER}; validate; submit")
    assay("run", "tiny", "--command", f"{BETTER}; rm notes.txt", "--repeats", 2)
    assay("review", "dismiss", "r5", "--note", "A note.")
    assay("campaign", "start", folder / "study.toml", "--wait")
    assay("runs", "import", folder / "outcomes.csv")
    assay("results", "freeze", "first")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(ASSAY_HOME=str(folder / "home"), ASSAY_REVIEWER="test")
        fill(folder)
        answers = {question: assay(*question.split(), "--json") for question in QUESTIONS}
        (folder / "answers.json").write_text(json.dumps(answers))
        assay("backup", folder / "copy")
        with tarfile.open(RELEASES / f"format-{FORMAT}.tar.xz", "w:xz") as archive:
            archive.add(folder / "answers.json", "answers.json")
            for path in sorted(path for pattern in KEPT for path in folder.glob(f"copy/{pattern}")):
                archive.add(path, path.relative_to(folder / "copy"))


if __name__ == "__main__":
    main()
