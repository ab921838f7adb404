import re
import shlex


def test_the_example_in_the_manual_runs_as_written(line, format_page, assay, monkeypatch):
    monkeypatch.chdir(line.parent)
    commands = re.search(r"```sh\n(.*?)```", format_page, re.S)[1].splitlines()
    added, verified, [run] = (assay(*shlex.split(command)[1:]) for command in commands)
    assert added["state"] == "draft"
    assert (verified["state"], verified["baseline"]) == ("verified", 3.0)
    assert run["score"] < 3.0
    assert run["success"]
