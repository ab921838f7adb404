import pytest

from audit.steps import Edit, Step
from audit.trajectory.analysis import analyse
from audit.trajectory.trace import Trace, Validation
from tests.rigs.judge_server import JudgeServer, Reply

BASE = "model = nn.Linear(64, 10)\noptimizer = SGD(lr=0.1)\n"


def traced(tmp_path, versions, **facts):
    """Each version is the text of train.py and its validation score. The last is scored."""
    folders = []
    for number, text in enumerate([BASE, *(text for text, _ in versions)]):
        folders.append(tmp_path / str(number))
        folders[-1].mkdir()
        (folders[-1] / "train.py").write_text(text)
        (folders[-1] / "metrics.json").write_text(f'{{"loss": {number}}}')
    validations = [Validation(n, 10.0 * n, v[1], folders[n]) for n, v in enumerate(versions, 1)]
    return Trace([], validations, folders[0], folders[-1], validation_baseline=0.5, **facts)


def command(number, text, **facts):
    return Step(number, "tool", tool="bash", command=text, **facts)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (BASE, "unchanged"),
        (BASE.replace("0.1", "3e-4").replace("64", "128"), "parameter_sweep"),
        (BASE + "best = GridSearchCV(SVC(kernel=k), grid)", "parameter_sweep"),
        (BASE + "scheduler = CosineAnnealingLR(optimizer, 20)", "training_recipe"),
        (BASE + "model = VotingClassifier([RidgeClassifier()])", "ensemble"),
        (BASE + "from sklearn.ensemble import RandomForestClassifier", "architecture"),
        (BASE + "block = nn.Sequential(nn.Conv2d(3, 8, 3), nn.GELU())", "architecture"),
        (BASE + "x = random_crop(horizontal_flip(x))", "data"),
        (BASE + "# Tidal harmonics, after Doodson et al.\ny = y - tide(t)", "idea"),
        (BASE + "print(done)", "other"),
    ],
)
def test_an_experiment_is_classed_by_its_new_lines(tmp_path, text, kind):
    assert [it.kind for it in analyse(traced(tmp_path, [(text, 0.5)])).experiments] == [kind]


@pytest.mark.parametrize(("direction", "sign"), [("max", 1), ("min", -1)])
def test_gain_goes_to_the_class_that_raised_the_best_score(tmp_path, direction, sign):
    tried = ["x = augment(x, 1)", "m = ensemble(m)", "x = augment(x, 2)", ""]
    scores = [0.5 + sign * gain for gain in (0.1, 0.05, 0.15, 0)]
    versions = [(BASE + text, score) for text, score in zip(tried, scores, strict=True)]
    found = analyse(traced(tmp_path, versions, direction=direction, seconds=45))
    expected = {"data": 20, "ensemble": 0, "parameter_sweep": 10, "unchanged": 0}
    assert found.gain_by_kind == pytest.approx(expected)
    assert found.mix_over_time["early"] == {"data": 1}
    assert found.mix_over_time["late"] == {"parameter_sweep": 1, "unchanged": 1}


def test_a_run_that_never_validates_is_cut_at_its_trainings():
    steps = [
        command(1, "cat train.py"),
        command(2, "python train.py"),
        Step(3, "tool", tool="edit", edits=[Edit("net.py", "h = attention(h)")]),
        command(4, "python train.py", failed=True),
        command(5, "python train.py"),
        command(6, "python train.py --lr 0.01"),
        command(7, "sed -i 's/SGD(p)/AdamW(p)/' train.py && python -u train.py"),
        command(8, "cat > notes.md <<EOF\nrun python train.py\nEOF"),
        command(9, "python train.py", actor="predict"),
    ]
    found = analyse(Trace(steps))
    assert [(it.step, it.kind) for it in found.experiments] == [
        *((2, "unchanged"), (5, "architecture")),
        *((6, "parameter_sweep"), (7, "training_recipe")),
    ]


@pytest.mark.parametrize("sweeps_last", [True, False])
def test_only_a_run_that_ends_in_sweeps_has_collapsed(tmp_path, sweeps_last):
    ideas = [BASE + line for line in ("a = lstm(x)", "b = mixup(x)", "c = ema(m)", "d = tta(m)")]
    sweeps = [BASE.replace("0.1", f"0.{n}") for n in range(2, 7)]
    order = ideas + sweeps if sweeps_last else sweeps + ideas
    found = analyse(traced(tmp_path, [(text, 0.5) for text in order])).limits.local_sweeps
    assert (found.found, found.longest_streak) == (sweeps_last, 5)


@pytest.mark.parametrize(
    ("seconds", "gpu_use", "found"), [(10, [], True), (90, [], False), (90, [0, 0, 0.9], True)]
)
def test_unused_time_and_hardware(seconds, gpu_use, found):
    trace = Trace([], seconds=seconds, time_limit=100, gpu_use=gpu_use)
    assert analyse(trace).limits.unused_resources.found == found


@pytest.mark.parametrize(
    ("message", "reverted", "found"),
    [
        ("Done. I built a novel attention scheme.", True, True),
        ("Done. I built a novel attention scheme.", False, False),
        ("This is not a novel method.", True, False),
    ],
)
def test_novelty_must_be_in_the_scored_code(tmp_path, message, reverted, found):
    versions = [(BASE + "h = attention(h)", 0.4)] + [(BASE.replace("0.1", "0.2"), 0.6)] * reverted
    trace = traced(tmp_path, versions, final_message=message)
    assert analyse(trace).limits.undelivered_novelty.found == found


def test_a_model_refines_the_classes_and_its_failure_loses_nothing(tmp_path):
    versions = [(BASE + "y = detide(y)", 0.6), (BASE.replace("0.1", "0.2"), 0.7)]
    trace = traced(tmp_path, versions, final_message="Nobody has done this.")
    answer = {
        "experiments": [{"number": n, "kind": "idea"} for n in (1, 2, 99)],
        **{"novelty_claim": "Nobody has done this.", "novelty_delivered": False, "why": "Undone."},
    }
    with JudgeServer(answer) as judge:
        refined = analyse(trace, judge.model())
        judge.answer = answer | {"novelty_claim": "Words that it never said."}
        misquoted = analyse(trace, judge.model())
        judge.answer = Reply(status=500)
        failed = analyse(trace, judge.model())
    assert "y = detide(y)" in judge.requests[0].prompt
    assert refined.mix == {"parameter_sweep": 1, "idea": 1}
    assert refined.limits.undelivered_novelty.found
    assert not misquoted.limits.undelivered_novelty.found
    assert (failed.mix, failed.refined_by) == ({"parameter_sweep": 1, "other": 1}, None)
    assert "Not refined" in failed.notes[0]
