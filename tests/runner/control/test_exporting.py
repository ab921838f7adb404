import json
import shutil
import subprocess

from runner.patches import make_patch
from tasks.tree import content_hash
from tests.rigs.model_runs import bash, run_with
from tests.rigs.model_server import Reply
from tests.rigs.tiny import BETTER, assay


def test_an_export_holds_what_it_takes_to_check_and_repeat_a_run(store, tiny, tmp_path):
    work = f"{BETTER}; head -c 9 /dev/zero > weights; ln -s /etc/passwd link"
    done, requests = run_with(store, [bash(work), Reply("Done.")], "modular", skills=("ideation",))
    out = tmp_path / "out"
    written = assay("runs", "export", done.id, "--out", out, "--request", 2, "--json")

    assert {"changes.patch", "report.json", "transcript.json", "skills"} < set(written["files"])
    assert (out / "changes.patch").read_text().endswith("+++ b/model.txt\n@@ -0,0 +1 @@\n+45\n")
    report = json.loads((out / "report.json").read_text())
    assert (report["score"], report["not_in_patch"]) == (0.95, ["link", "weights"])
    assert (report["served_model"], report["task_hash"], report["seed"]) == (
        "a-model",
        tiny.hash,
        0,
    )
    assert report["agent_version"] and report["assay_version"] and report["hardware"]["cpu"]
    assert report["skill_hashes"] == {"ideation": content_hash(out / "skills/ideation")}
    assert work in [step["command"] for step in json.loads((out / "transcript.json").read_text())]
    assert json.loads((out / "request-2.json").read_text()) == requests[1].body
    assert "is in use" in assay("runs", "export", done.id, "--out", out, status=2).stderr


def test_git_applies_the_patch(tmp_path):
    before, after = tmp_path / "before", tmp_path / "after"
    before.mkdir()
    for name, content in {"gone": b"x\n", "crlf": b"a\r\nb\r\n", "run.sh": b"a\x0cb"}.items():
        (before / name).write_bytes(content)
    shutil.copytree(before, after)
    (after / "gone").unlink()
    (after / "run.sh").chmod(0o755)
    for name, content in {"crlf": b"a\r\nc", 'a "b" é.py': b"new\n", "empty": b""}.items():
        (after / name).write_bytes(content)
    patch = make_patch(before, after)
    subprocess.run(["git", "apply"], input=patch.text.encode(), cwd=before, check=True)
    assert (content_hash(before), patch.left_out) == (content_hash(after), [])
