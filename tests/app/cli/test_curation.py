import json

from tests.rigs.pdfs import columns, write_pdf
from tests.rigs.repos import git, leaves_repo
from tests.rigs.tiny import assay


def test_from_a_repository_to_a_sealed_task_on_another_machine(tmp_path):
    repo = leaves_repo(tmp_path / "leaves")
    draft = assay("task", "import", repo, "--json")
    assert (draft["name"], draft["state"], draft["step"]) == ("leaves", "draft", "claim")
    assert (draft["commit"], draft["licence"]) == (git(repo, "rev-parse", "HEAD"), "MIT")
    assert "claim step is open" in assay("task", "seal", "leaves", status=2).stderr

    assert assay("task", "claim", "leaves", "--find", "ours", "--json")[0]["number"] == 1
    assay("task", "claim", "leaves", "--pick", 1, "--tolerance", 0.1)
    assay("task", "env", "leaves")
    assay("task", "cut", "leaves", "all.csv", "--target", "kind")
    (listed,) = assay("task", "list", "--json")
    assert (listed["state"], listed["published"]) == ("draft", 0.8)

    commands = ("--train", "python train.py", "--predict", "python predict.py")
    assert "labels leak" in assay("task", "baseline", "leaves", *commands, status=1).stderr
    assay("task", "scan", "leaves", "--fix")
    assert assay("task", "show", "leaves", "--json")["step"] == "baseline"
    assert assay("task", "baseline", "leaves", "--seeds", 2, "--json")["step"] == "seal"
    assert "assay task seal" in assay("task", "verify", "leaves", status=2).stderr
    sealed = assay("task", "seal", "leaves", "--forbid", "ensemble", "--json")
    assert sealed["state"] == assay("task", "show", "leaves", "--json")["state"] == "verified"
    assert [probe["gained"] for probe in sealed["probes"]] == [False] * 7
    assert assay("runs", "list", "--json") == []

    assay("task", "export", "leaves", cwd=tmp_path)
    elsewhere = {"ASSAY_HOME": str(tmp_path / "elsewhere")}
    arrived = assay("task", "import", tmp_path / "leaves.tar.gz", "--json", variables=elsewhere)
    assert arrived["hash"] == sealed["hash"]
    card = (tmp_path / "elsewhere/tasks" / f"{sealed['hash']}.md").read_text()
    for fact in (draft["commit"], "ensemble: false", "read-labels: no gain", "Seed 1:"):
        assert fact in card


def test_paper(tmp_path):
    table = ["Table 1: Accuracy.", *columns(["Method", "Cora"], ["Ours", "85.3"], ["GCN", "81.5"])]
    paper = assay("paper", write_pdf(tmp_path / "paper.pdf", table), "--json")
    claim = {"method": "Ours", "dataset": "Cora", "metric": "accuracy", "value": 85.3, "page": 1}
    assert paper["title"] == "A Study of Leaves"
    assert paper["claims"][0].items() >= claim.items()


def test_catalog(tmp_path):
    row = {"metrics": {"F1": "76.5%"}, "paper_title": "On Leaves", "code_links": [{"url": "x"}]}
    tasks = [{"task": "Sorting", "datasets": [{"dataset": "Tides", "sota": {"rows": [row]}}]}]
    (tmp_path / "tables.json").write_text(json.dumps(tasks))
    assert assay("catalog", "load", tmp_path / "tables.json", "--json")["added"] == 1
    (hit,) = assay("catalog", "search", "tide", "leaves", "--json")
    wanted = {"paper": "On Leaves", "repo": "x", "dataset": "Tides", "metric": "F1", "value": 76.5}
    assert hit.items() >= wanted.items()
    assert assay("task", "import", hit["row"], "--json")["title"] == "On Leaves"
