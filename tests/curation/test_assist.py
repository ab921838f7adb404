import pytest

from curation import assist
from curation.steps import baseline
from tasks.errors import BadInput, CheckFailed
from tests.rigs.model_runs import bash, calling, provider
from tests.rigs.model_server import KEY, Reply
from tests.rigs.repos import quiet, ready_draft
from tests.rigs.tiny import PREDICT, assay


@pytest.fixture
def draft(home, tmp_path):
    made = ready_draft(home, tmp_path)
    (made.repo / "predict.py").unlink()
    return made


def test_a_models_patch_reaches_the_draft_only_when_approved(draft):
    script = [
        bash(f"ls /workspace {draft.folder}; cat /proc/*/environ; ln -s /etc/passwd stolen.py"),
        calling("write_file", path="predict.py", content=PREDICT),
        bash("python train.py && validate"),
        Reply("I wrote predict.py."),
    ]
    with provider(script) as server:
        proposal = assay("task", "assist", draft.name, "--model", "m", "--json")

    assert "Do not improve it" in server.requests[0].text
    assert "No such file" in server.requests[1].last
    assert KEY not in server.requests[1].last
    assert proposal["patch"].startswith("--- /dev/null\n+++ b/predict.py\n")
    assert "stolen" not in proposal["patch"]
    assert proposal["left_out"] == ["model.txt"]
    assert not (draft.repo / "predict.py").exists()

    assay("task", "assist", draft.name, "--apply")
    assert baseline.try_on_validation(draft, quiet) == proposal["validation"]
    assert not (draft.repo / "model.txt").exists()
    with pytest.raises(BadInput, match="No patch awaits"):
        assist.approve(draft)


def test_cancelling_stops_the_agent_and_an_empty_patch_is_no_proposal(draft):
    def cancel(line):
        if line == "bash: sleep 600":
            raise KeyboardInterrupt

    with provider([bash("sleep 600"), Reply("It cannot be done.")]):
        with pytest.raises(KeyboardInterrupt):
            assist.propose(draft, cancel, "m")
        with pytest.raises(CheckFailed, match=r"changed no code.*cannot be done"):
            assist.propose(draft, quiet, "m")
    assert assist.pending(draft) is None
    assert not list(draft.work.glob("trial-*"))
