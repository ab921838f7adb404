import pytest

from curation.steps import baseline, data, seal
from runner.store import Store
from tasks.errors import BadInput, CheckFailed
from tests.rigs.repos import quiet, ready_draft


def test_a_trial_scores_on_validation_and_a_failure_gets_its_cause(home, tmp_path):
    draft = ready_draft(home, tmp_path)
    assert 0.7 < baseline.try_on_validation(draft, quiet) < 0.9
    assert not (draft.repo / "model.txt").exists()
    baseline.set_commands(draft, "true", None)
    with pytest.raises(CheckFailed, match="opens a file that is not there"):
        baseline.try_on_validation(draft, quiet)


def test_a_miss_needs_a_reason_and_a_probe_that_gains_stops_the_seal(home, tmp_path):
    draft, store = ready_draft(home, tmp_path, published=0.99), Store()
    (draft.repo / "labels.csv").write_bytes((draft.folder / "test/labels/labels.csv").read_bytes())
    for leak in data.scan_draft(draft, quiet).leaks:
        data.accept_finding(draft, leak, "It looks harmless", quiet)
    baseline.measure(store, draft, quiet, seeds=2)
    with pytest.raises(BadInput, match=r"baseline step is failed.*from the published 0.99"):
        seal.seal(store, draft, quiet)
    baseline.accept(store, draft, "The paper used more data")

    task = seal.seal(store, draft, quiet)
    assert task.state != "verified" and not home.card(task.hash).exists()
    assert draft.step("seal").why.startswith("A probe beat the baseline: read-labels scored 1 in")

    (draft.repo / "labels.csv").unlink()
    with pytest.raises(BadInput, match="scan step is stale"):
        seal.seal(store, draft, quiet)
