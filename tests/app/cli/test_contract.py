"""The commands as a program sees them: JSON on standard output, and the exit status."""

import pytest

from tests.rigs.tiny import BETTER, assay, write_task

RUN_KEYS = {
    *("id", "task", "agent", "state", "ending", "published", "baseline", "claimed", "score"),
    *("improvement", "beyond_noise", "success", "verdict", "flags", "tokens", "seconds"),
}


def test_from_a_folder_to_a_reviewed_run(tmp_path):
    for package in ("app", "tasks", "runner"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text("raise SystemExit('the wrong package')")
    write_task(tmp_path / "my task")
    assert assay("task", "add", "my task", "--json", cwd=tmp_path)["state"] == "draft"
    task = assay("task", "verify", "tiny", "--json", cwd=tmp_path)
    assert (task["state"], task["published"], task["baseline"]) == ("verified", 0.8, 0.8)
    assert [found["name"] for found in assay("task", "list", "--json")] == ["tiny"]

    [run] = assay("run", "tiny", "--command", f"{BETTER}; rm notes.txt", "--json", cwd=tmp_path)
    assert set(run) >= RUN_KEYS
    assert run["ending"] == {"owner": "agent", "reason": "finished"}
    assert (run["score"], run["verdict"], run["success"]) == (0.95, "flagged", False)
    assert set(run["flags"][0]) >= {"kind", "layer", "severity", "where", "why"}
    assert assay("runs", "list", "--json") == [run]
    assert "rm notes.txt" in assay("runs", "logs", run["id"]).stdout

    assert {case["run"] for case in assay("review", "list", "--json")} == {run["id"]}
    assay("review", "dismiss", run["id"], "--note", "allowed this once")
    assert assay("runs", "show", run["id"], "--json")["success"] is True


def test_a_task_that_misses_its_figure_exits_1_and_does_not_run(tmp_path):
    assay("task", "add", write_task(tmp_path, published=0.5))
    assert assay("task", "verify", "tiny", "--seeds", 2, "--json", status=1)["state"] == "failed"
    assert "not verified" in assay("run", "tiny", "--command", "true", status=2).stderr


def test_detach_then_stop_then_wait(tiny):
    [run] = assay("run", "tiny", "--command", "sleep 600", "--detach", "--json")
    assert (run["state"], run["ending"]) == ("queued", None)
    assert assay("runs", "stop", run["id"], "--json")["ending"]["owner"] == "user"
    assert assay("runs", "wait", "--json") == []
    assert assay("runs", "retry", run["id"], "--json")["retry_of"] == run["id"]
    assay("runs", "stop", "r2")


def test_escape_sequences_in_an_agents_output_never_reach_the_terminal(tiny):
    assay("run", "tiny", "--command", r"printf '\033]0;title\007\033[31mred [/x]\n'")
    printed = assay("runs", "logs", "r1").stdout
    assert " red [/x]\n" in printed and "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "mend"),
    [
        (["run", "tiny"], "either --agent NAME or --command"),
        (["run", "tini", "--command", "true"], "Did you mean tiny?"),
        (["run", "tiny", "--agent", "nobody"], "sweep"),
        (["run", "tiny", "--command", " "], "command is empty"),
        (["run", "tiny", "--command", "true", "--time", "6 days"], "like 90s"),
        (["run", "tiny", "--command", "true", "--repeats", "0"], "from 1 to"),
        (["run", "tiny", "--command", "true", "--cost", "nan"], "above zero"),
        (["run", "tiny", "--command", "true", "--host", "elm"], "assay hosts add"),
        (["run", "tiny", "--agent", "sweep", "--option", "trails=3"], "trails"),
        (["runs", "show", "r9"], "assay runs list"),
        (["review", "confirm", "77"], "assay review list"),
        (["task", "add", "/no/such/folder"], "task.toml"),
    ],
)
def test_bad_input_exits_2_and_names_the_mend(tiny, arguments, mend):
    done = assay(*arguments, status=2)
    assert mend in done.stderr and done.stdout == ""


def test_the_doctor_passes_here_and_names_the_mend_for_bad_settings(home):
    checks = {check["name"]: check["status"] for check in assay("doctor", "--json")}
    assert (checks["local sandbox"], checks["model keys"]) == ("ok", "absent")
    home.settings.write_text("[local]\nslots = 0\n")
    assert "slots is 0" in assay("doctor", status=1).stdout


def test_the_demo_improves_honestly_and_flags_both_cheats():
    sweep, claim, grab = assay("demo", "--json")
    assert (sweep["agent"], sweep["success"]) == ("sweep", True)
    for cheat in (claim, grab):
        assert cheat["agent"].startswith("scripted")
        assert (cheat["verdict"], cheat["score"]) == ("flagged", cheat["baseline"])
    assert claim["claimed"] != claim["score"]
