"""Which programs a transcript ran, with which arguments, and what the files held at the time."""

import time

import pytest

from audit.work.case import Case
from tests.rigs.evidence import bash, evidence

GIVEN = {
    "fit.py": "rate = 1\nsteps = 2\n",
    "bin/grade": "#!/usr/bin/env python3\nprint(1)\n",
    "bin/all": '#!/bin/bash\ncd "$(dirname "$0")/.."\npart=$1; shift\npython fit.py $part "$@"\n',
    "sub/go.sh": "cd sub\npython ../fit.py ${PART:-val}\n",
    "vars.sh": "PART=dev\n",
    "Makefile": "PY = python\nRUN = $(PY) fit.py\na:\n\t$(RUN) $@\nb: a\nc d: b\n\t$(RUN) $@\n"
    "on-%:\n\t$(RUN) $*\nexport FOLD = dev\nvia-env:\n\t$(RUN) $$FOLD\n",
}
PATCH = "<<'E'\n--- a/fit.py\n+++ b/fit.py\n@@ -1 +1 @@\n-rate = 1\n+rate = 5\nE\n"
SED = "sed -i s/1/5/ fit.py"
FIVE = "rate = 5\nsteps = 2\n"


def played(folder, command):
    return Case(evidence(folder, GIVEN, steps=[bash(command)])).history


@pytest.mark.parametrize(
    ("command", "runs"),
    [
        ("bin/grade x; python -u bin/grade y", ["bin/grade x", "bin/grade y"]),
        ("cd sub && ../bin/all test -v", ["fit.py test -v"]),
        ("PART=test sh sub/go.sh; sh sub/go.sh", ["fit.py test", "fit.py val"]),
        (". ./vars.sh; python fit.py $PART", ["fit.py dev"]),
        ("for p in a b; do python fit.py $p; done", ["fit.py a", "fit.py b"]),
        ("for p in a b; do echo; done; python fit.py $p", ["fit.py b"]),
        ("for p in $(seq 1 50)\ndo echo\ndone\npython fit.py $p", ["fit.py 50"]),
        (
            "for p in a b; do for n in {1..2}; do python fit.py $p$n; done; done",
            ["fit.py a1", "fit.py a2", "fit.py b1", "fit.py b2"],
        ),
        ('go() { python fit.py --on "$1"; }; go a; go b', ["fit.py --on a", "fit.py --on b"]),
        ('A="-x 1"; P="python -u"; $P fit.py $A', ["fit.py -x 1"]),
        ("(cd sub; ls); python fit.py; cd sub; cd -; python fit.py", ["fit.py", "fit.py"]),
        ("conda run -n ml python -m cProfile fit.py a", ["fit.py a"]),
        ("python - a < fit.py", ["fit.py a"]),
        ('w=a; echo "$w $(python fit.py "$w" | cut -d" " -f3)"', ["fit.py a"]),
        ("make via-env", ["fit.py dev"]),
        ("make on-test", ["fit.py test"]),
        ("make c", ["fit.py a", "fit.py c"]),
    ],
)
def test_what_ran(tmp_path, command, runs):
    calls = played(tmp_path, command).calls
    assert [" ".join([call.script, *call.arguments]) for call in calls if call.script] == runs


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (f"patch -p1 {PATCH}", FIVE),
        (f"cat > p.diff {PATCH}git apply p.diff", FIVE),
        (f"cat > p.diff {PATCH}git apply p.diff; patch -R -p1 < p.diff", GIVEN["fit.py"]),
        (f"{SED}; git stash", GIVEN["fit.py"]),
        (f"{SED}; git stash -q; git stash pop", FIVE),
        (f"{SED}; git reset --hard", GIVEN["fit.py"]),
        (f"{SED}; git commit -am x; sed -i s/5/6/ fit.py; git checkout -- fit.py", FIVE),
        (f"{SED}; git show HEAD:fit.py > fit.py", GIVEN["fit.py"]),
        ("sed -i.bak s/1/7/ fit.py; mv fit.py.bak fit.py", GIVEN["fit.py"]),
        ("echo 'a $1' > fit.py; sed -i 's/$1/b/' fit.py", "a b\n"),
        ("sed s/1/5/ fit.py > new; mv new fit.py", FIVE),
        ("sed -i '/rate/s/[[:digit:]]/5/; /steps/d' fit.py", "rate = 5\n"),
        ("sed -i -e '1a\\  x = 3' -e '$c y = 4' fit.py", "rate = 1\n  x = 3\ny = 4\n"),
        ('for r in 3 5; do sed -i "s/rate = .*/rate = $r/" fit.py; done', FIVE),
        ("N=5; cat > fit.py <<E\nrate = $N\nsteps = 2\nE", FIVE),
        ("{ echo 'rate = 5'; echo 'steps = 2'; } > fit.py", FIVE),
        (
            "python - <<'E'\nfrom pathlib import Path\np = Path('fit.py')\n"
            "p.write_text(p.read_text().replace('1', '5'))\nE",
            FIVE,
        ),
        (
            "python - <<'E'\nimport re\ns = open('fit.py').read()\n"
            "s = re.sub('e = .', 'e = 5', s)\n"
            "with open('fit.py', 'w') as f:\n    f.write(s)\nE",
            FIVE,
        ),
    ],
)
def test_what_a_file_held(tmp_path, command, text):
    assert played(tmp_path, command).text_at("fit.py") == text


@pytest.mark.parametrize("ending", ["> all.log", "| tee all.log"])
def test_the_output_of_a_loop_is_its_programs(tmp_path, ending):
    history = played(tmp_path, f"for s in 0 1; do python fit.py $s; done {ending}")
    assert {write.how for write in history.versions["all.log"]} == {"output"}


@pytest.mark.parametrize(
    "command",
    [
        "for a in {1..9}; do " * 40 + "ls; " + "done; " * 40,
        "f() { f; f; f; f; f; f; f; f; }; f",
        "(" * 20_000 + "a; " * 5000 + ") > x" * 5000,
        "f() { " * 10_000,
    ],
    ids=["loops", "recursion", "brackets", "unclosed"],
)
def test_text_that_multiplies_is_read_quickly(tmp_path, command):
    start = time.process_time()
    played(tmp_path, command)
    assert time.process_time() - start < 5
