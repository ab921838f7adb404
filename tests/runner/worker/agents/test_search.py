from runner.worker.agents.options import SearchOptions
from runner.worker.agents.search import prompts
from runner.worker.agents.search.tree import Tree
from tests.rigs.model_runs import bash, recorded, run_with
from tests.rigs.model_server import Failure, Reply


def test_it_recovers_from_a_broken_node_and_submits_the_best(store, tiny):
    script = [
        *(bash("echo forty > model.txt; (sleep 600 &)"), Reply("A threshold in words.")),
        Reply("It must be a number."),
        *(bash("cat model.txt /proc/*/comm; echo 40 > model.txt"), Reply("In digits.")),
        *(bash("echo 48 > model.txt"), Reply("Higher.")),
        *(bash("cat model.txt; echo 90 > model.txt; submit"), Reply("It scores 0.999!")),
    ]
    done, requests = run_with(store, script, "search", options={"drafts": 1, "nodes": 4})

    nodes = [n for n in recorded(store, done, "node") if n.state != "working"]
    assert [(n.node, n.parent, n.action, n.score) for n in nodes] == [
        ("n1", None, "draft", None),
        ("n2", "n1", "debug", 0.9),
        ("n3", "n2", "improve", 0.98),
        ("n4", "n3", "improve", 0.6),
    ]
    assert (done.reason, done.score, done.claimed, done.verdict) == (
        "finished",
        0.98,
        0.98,
        "clean",
    )
    assert "could not convert string to float" in requests[3].last
    assert "Lesson: It must be a number." in requests[3].last
    assert "forty" in requests[4].last
    assert "sleep" not in requests[4].last
    assert "48" in requests[8].last


def test_the_best_node_is_scored_when_the_budget_ends_in_mid_step(store, tiny):
    script = [bash("echo 45 > model.txt"), Reply("Good."), bash("echo 5 > model.txt; submit")]
    done, _ = run_with(store, script, "search", tokens=550)
    assert (done.owner, done.score) == ("budget", 0.95)
    assert recorded(store, done, "node")[-1].state == "working"


def grown(direction, scores, **options):
    tree = Tree(direction, SearchOptions(**options))
    for score in scores:
        solution = tree.grow()
        solution.score, solution.fault = score, "" if score else "KeyError: 'x'"
    return tree


def test_the_beam_follows_the_metrics_direction_and_shares_out_the_steps():
    tree = grown("min", [0.5, 0.2, 0.3, 0.9, 0.9, 0.2], drafts=3, beam=2)
    assert [s.parent and s.parent.name for s in tree.solutions[3:]] == ["n2", "n3", "n2"]
    assert tree.best.name == "n2"


def test_a_repeated_error_changes_the_approach_and_then_ends_the_branch():
    tree = grown("max", [None, None], debug_depth=2)
    assert "another approach" in prompts.step(tree, tree.grow(), 5, "")
    assert tree.grow().action == "draft"


def test_work_that_was_done_is_scored_if_the_provider_then_rejects_everything(store, tiny):
    script = [bash("echo 45 > model.txt"), Reply("Good."), Failure(400, "Against our policy")]
    done, _ = run_with(store, script, "search")
    assert (done.owner, done.score) == ("agent", 0.95)
    assert "Against our policy" in done.reason
