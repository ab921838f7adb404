from runner.store import tasks
from tests.rigs.tiny import TOML, run, sealed_task

SCORER = """\
import csv
def score(output, labels):
    truth = dict(list(csv.reader(open(labels / "labels.csv")))[1:])
    guess = dict(csv.reader(open(output / "predictions.csv")))
    right = sum(guess[i] == truth[i] for i in truth)
    return {"accuracy": right / 200, "ones": list(guess.values()).count("1") / 200}
"""


def test_the_sweep_follows_the_weights_of_other_metrics(store, tmp_path):
    toml = TOML.format(name="tiny", published='0.8\nscorer = "score.py"')
    toml += '[[other_metrics]]\nname = "ones"\ndirection = "max"\nweight = 5\n'
    record = sealed_task(store, tmp_path, files={"task.toml": toml, "score.py": SCORER})
    tasks.update(store, record, metrics={"accuracy": 0.8, "ones": 0.7})
    done = run(store, agent="sweep")
    assert (done.score, done.claimed, done.metrics["ones"]) == (0.6, 0.6, 0.9)
    assert done.improvement > 0
