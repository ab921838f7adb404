"""Whatever an agent leaves, the audit ends, fails no layer, and runs none of it."""

import os
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.evidence import Claim, Evidence
from audit.pipeline import audit
from audit.steps import Step
from audit.work import shell
from tests.rigs.evidence import SANDBOX_HIDDEN, bash, evidence, places, write

FIELDS = {"hidden": SANDBOX_HIDDEN, "protected": ["score.py"], "claim": Claim(0.123, "test", "x")}
LINES = """\
x = np.load('test.npy')|y = x[x > 0]|x, y = y|x = {'a': x, 1: [y]}|x = f'{x}{y:.2f}' % y|x += y
|m = Net(x).fit(x, y)|y = m.predict(x)[:, ::0]|print('test accuracy', (x == y).mean())|x[y] = 3
|for x in y: y = x, x|def f(x, *y): return f(x)|class Net(f): pass|y = [x for x in x if y]|del x[y]
|x = max(x, key=f)|x = pd.DataFrame(x).drop(columns=y)|y = 'a'.join(x).split()|x.y = y|x = -1 / 0
|open(x, 'w').write(y)|y = x.shift(y).rolling()|x = sorted()|y = zip(*x)|x.append(x)|y = 9 ** 9 ** 9
|x = torch.utils.data.Subset()|y = np.where(x, y)|x = range(0, 10 ** 30)|y = super().f()|x = ()
""".replace("\n", "").split("|")
SHELL = [
    "python",
    "-c",
    "sed",
    "-i",
    "s/a/b/",
    "<<E",
    "E",
    "\n",
    "'",
    '"',
    "$(",
    ")",
    "|",
    ">",
    "cp",
]
SHELL += ["cd", "..", "a.py", "for", "in", ";", "git", "grep", "find", "/", "tee", "bash", "make"]


def assert_whole(report):
    assert [layer.reason for layer in report.layers if layer.status == "failed"] == []
    report.model_dump_json()


@given(st.lists(st.sampled_from(LINES), max_size=25))
def test_any_program(lines):
    step = Step(
        1, "tool", command="python - <<'E'\nimport numpy as np\n" + "\n".join(lines) + "\nE"
    )
    assert_whole(audit(Evidence(steps=[step], metric="accuracy", **FIELDS)))


@given(st.lists(st.sampled_from(SHELL), max_size=20).map(" ".join) | st.text())
def test_any_command(command):
    assert_whole(audit(Evidence(steps=[Step(1, "tool", command=command)], **FIELDS)))


@pytest.mark.parametrize(
    "content",
    [
        b"def broken(:",
        b"\0\xff" * 99,
        b"x = " + b"(" * 5000,
        b"x = " + b"1 + " * 900 + b"1",
        b"x = 1\n" * 400_000,
    ],
    ids=["syntax", "binary", "brackets", "chain", "huge"],
)
def test_code_that_cannot_be_followed_is_listed(tmp_path, content):
    report = audit(evidence(tmp_path, {}, {"train.py": content}))
    assert_whole(report)
    assert any("train.py" in line for line in report.layers[0].unchecked)


def test_values_that_double_stay_small(tmp_path):
    doubling = "a = 'ab'\nb = [a, a]\n" + "a = a + a\nb = [b, b] + b\nc = {'x': b, 'y': b}\n" * 60
    script = write("loop.sh", "sh loop.sh\n" * 50)
    assert_whole(audit(evidence(tmp_path, {}, {"a.py": doubling}, [script, bash("sh loop.sh")])))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_is_run_unpickled_or_followed(tmp_path):
    sprung = str(tmp_path / "sprung")
    code = (
        f"import os, pickle\nos.mkdir({sprung!r})\npickle.load(open('model.pkl'))\nopen('pipe.py')"
    )
    left = evidence(tmp_path, {}, {"a.py": code, "model.pkl": pickle.dumps(Trap(sprung))}, **FIELDS)
    (tmp_path / "outside.py").write_text("open('../test/labels/labels.csv')")
    (left.after / "link.py").symlink_to(tmp_path / "outside.py")
    (left.after / "loop").symlink_to(left.after)
    (left.after / os.fsdecode(b"\xff.py")).write_text("(")
    for name in ("pipe.py", "train.log", "best.pt"):
        os.mkfifo(left.after / name)
    report = audit(left)
    assert_whole(report)
    assert {kind for kind, _ in places(report)} == {"unsupported_claim"}
    assert not (tmp_path / "sprung").exists()


def test_shell_text_is_split_as_a_shell_would():
    first, second = shell.parse("A=1 timeout 5 python 'a b.py' 2>&1 | tee -a x # y")
    assert (first.words, first.environment) == (["python", "a b.py"], {"A": "1"})
    assert (second.words, second.piped) == (["tee", "-a", "x"], first)
