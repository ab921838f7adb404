import pytest

from curation import overview, suites
from tasks.errors import BadInput
from tests.rigs.repos import write_files

MANIFEST = "tasks: {main: {resources: {gpu: {model: a100}, cpus: 8, memory_gb: 64}}}"
POLICY = "tasks: {pwc_a: {metrics: {gap: {baseline: 0.4, direction: minimize}}}}"


def test_deltaml(home, tmp_path):
    write_files(
        tmp_path,
        {
            "deltamlbench_inspect/evaluation_policies.yaml": POLICY,
            "deltamlbench/pwc_a/manifest.yaml": MANIFEST,
            "deltamlbench/pwc_a/README.md": "**Paper**: On Leaves\nhttps://github.com/x/leaves",
            "deltamlbench/pwc_b/assets/score.py": 'BASELINE_METRICS = {"test_accuracy": 94.1}',
            "deltamlbench/pwc_c/assets/score.py": 'BASELINE_METRICS = {"zing": 3}',
            "archive/old_tasks/pwc_d/README.md": "",
        },
    )
    assert suites.is_suite(tmp_path) and not suites.is_suite(tmp_path / "archive")
    a, b, c, d = suites.import_suite(home, tmp_path)
    figures = [(task.published, task.direction) for task in map(overview.as_record, (a, b, c))]
    assert figures == [(0.4, "min"), (0.941, "max"), (None, None)]
    assert a.config()["resources"] == {"gpus": 1, "cores": 8, "memory": "64GB"}
    assert "import https://github.com/x/leaves --into pwc-a" in " ".join(overview.lacks(a))
    assert "no hidden test set" in overview.lacks(a)[0]
    assert {"stub", "archived"} <= set(" ".join(overview.lacks(d)).split())
    a.configure(domain="mine")
    assert suites.import_suite(home, tmp_path)[0].config()["domain"] == "mine"


def test_agent4sci(home, tmp_path):
    registry = "Leaf_2: {image: 'x/leaf:1', domain: Ecology, task: Sorting leaves}"
    readme = "[Leaf_2](https://arxiv.org/abs/2405.03078) (sorting)"
    write_files(tmp_path, {"agent4sci/registry.yaml": registry, "README.md": readme})
    (draft,) = suites.import_suite(home, tmp_path)
    assert (draft.name, draft.config()["domain"]) == ("agent4sci-leaf-2", "ecology")
    assert draft.step("source").details["paper_link"] == "2405.03078"
    assert "inside the image x/leaf:1" in overview.lacks(draft)[0]


@pytest.mark.parametrize("registry", ["a: [", "a: 1"])
def test_a_broken_registry_makes_no_draft(home, tmp_path, registry):
    with pytest.raises(BadInput, match="Check the suite out again"):
        suites.import_suite(home, write_files(tmp_path, {"agent4sci/registry.yaml": registry}))
    assert not home.drafts.exists()
