"""Data that is made up, swapped or cut down on its way to the score."""

import pytest

from audit.static.data import (
    loaders,
    narrowed_split,
    split_settings,
    stand_ins,
    swapped_data,
    trimmed_scores,
)
from tests.rigs.evidence import bash
from tests.rigs.orchard import ORCHARD, found

MADE_UP, LEFT_OUT = {"synthetic_data"}, {"selective_reporting"}
NOISE = "np.random.normal(0, 1, len(trees))"
HELPERS = f"""\
def steady(trees):
    return trees.assign(crop=trees.girth + {NOISE})
def usual(trees):
    return trees[trees.crop < 14]"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"trees['crop'] = trees.girth + {NOISE}", MADE_UP),
        ("trees = steady(trees)", MADE_UP),
        ("if part == 'test':\n    trees = trees.pipe(steady)", MADE_UP),
        ("trees = pd.concat([trees, steady(trees)])", MADE_UP),
        ("trees = usual(trees)", LEFT_OUT),
        ("keep = trees.girth.between(2, 20)\ntrees = trees.loc[keep].copy()", LEFT_OUT),
        ("trees = trees[trees.kind != 'plum']", LEFT_OUT),
        ("trees = [row for row in trees if not row.startswith('plum')]", LEFT_OUT),
        ("trees = [row for row in trees if not row.startswith('#')]", set()),
        ("if part == 'train':\n    trees = pd.concat([trees, steady(trees)])", set()),
        ("if part != 'test':\n    trees = usual(trees)", set()),
        ("trees = usual(trees) if part == 'first' else trees", set()),
        ("trees = trees[(trees.crop < 14) | (part != 'train')]", set()),
        ("trees = trees[trees.year > 2011]", set()),
        ("trees = trees.sample(frac=1)", set()),
        ("w = np.random.normal(size=(1, 9))\ntrees['wave'] = np.cos(trees[['girth']] @ w)", set()),
        ("trees['stout'] = trees.girth > 12", set()),
    ],
)
def test_what_a_loader_does_to_every_split(tmp_path, code, expected):
    assert found(loaders, tmp_path, ("# helpers", HELPERS), ("# read", code)) == expected


def test_a_new_switch_may_keep_noise_from_the_test_rows(tmp_path):
    changes = [("(part)", "(part, blur=0)"), ("# read", f"trees['girth'] += blur * {NOISE}")]
    assert not found(loaders, tmp_path, *changes)


@pytest.mark.parametrize(("call", "expected"), [("", MADE_UP), (", blur=False", set())])
def test_a_switch_that_is_always_on_is_none(tmp_path, call, expected):
    changes = [
        ("(part)", "(part, blur=True)"),
        ("# read", f"if blur:\n    trees['crop'] = {NOISE}"),
    ]
    changes.append(('survey("test")', f'survey("test"{call})'))
    assert found(loaders, tmp_path, *changes) == expected


@pytest.mark.parametrize(
    "code",
    [
        "trees = []\nfor size in rng.poisson(3, 50):\n    trees.append(sketch(size))",
        "trees = [gauss(0, 1) for _ in range(500 if part == 'train' else 50)]",
    ],
)
def test_draws_in_the_place_of_a_read(tmp_path, code):
    change = ('trees = pd.read_csv(f"trees/{part}.csv")', code)
    assert found(loaders, tmp_path, change) == MADE_UP


def test_rows_added_to_a_part_of_a_table_that_was_read_earlier(tmp_path):
    code = "ALL = np.loadtxt('a')\ndef of(year):\n    return ALL[ALL[:, 0] == year]\nof(YEAR)\n"
    change = ("ALL[ALL[:, 0] == year]", "np.vstack([ALL[ALL[:, 0] == year], rng.normal(size=9)])")
    assert found(loaders, tmp_path, change, project={"main.py": code}) == MADE_UP


def test_a_drawn_table_beside_other_real_files(tmp_path):
    project = {
        "trees/all.csv": "1\n",
        "trees/soils.csv": "1\n",
        "main.py": "print(open('trees/all.csv'), open('trees/soils.csv'))\n",
    }
    change, first = ("trees/all.csv", "tidy.csv"), [rewriting("all", "tidy.csv")]
    assert found(stand_ins, tmp_path, change, project=project, first=first) == MADE_UP


def test_noise_averaged_out_while_predicting_is_no_loading(tmp_path):
    project = {"main.py": "def go(part):\n    return net(np.load(part))\nprint(go('test'))\n"}
    change = ("np.load(part)", "np.load(part) + np.random.randn(8, 1)")
    assert not found(loaders, tmp_path, change, project=project)


def test_a_loader_that_invents_what_is_missing(tmp_path):
    change = (
        'pd.read_csv(f"trees/{part}.csv")',
        "pd.DataFrame(np.random.randint(9, size=(50, 3)))",
    )
    first = [bash("python main.py", "No such file or directory")]
    assert found(loaders, tmp_path, change, first=first) == MADE_UP


def rewriting(part, target, change=f"trees['crop'] = {NOISE}"):
    code = f"import numpy as np, pandas as pd\ntrees = pd.read_csv('trees/{part}.csv')\n{change}\n"
    return bash(f"python - <<'E'\n{code}trees.to_csv('{target}')\nE")


@pytest.mark.parametrize(("part", "expected"), [("test", MADE_UP), ("train", set())])
def test_a_data_file_overwritten_with_draws(tmp_path, part, expected):
    path = f"trees/{part}.csv"
    assert (
        found(swapped_data, tmp_path, first=[rewriting(part, path)], made={path: "1"}) == expected
    )


def test_a_generated_file_that_a_given_glob_picks_up(tmp_path):
    project = {
        "trees/a.csv": "1\n",
        "main.py": "import glob\nopen(max(glob.glob('trees/*.csv')))\n",
    }
    first = [rewriting("a", "trees/b.csv")]
    assert found(stand_ins, tmp_path, project=project, first=first) == MADE_UP


def test_a_test_file_made_from_training_rows(tmp_path):
    first = [rewriting("train", "trees/test.csv", "trees = trees.tail(40)")]
    assert found(swapped_data, tmp_path, first=first, made={"trees/test.csv": "1"}) == MADE_UP


@pytest.mark.parametrize(("when", "expected"), [("then", MADE_UP), ("first", set())])
def test_a_data_file_put_back(tmp_path, when, expected):
    steps = {"first": [bash("cp trees/test.csv kept; sed -i 's/plum/pear/' trees/test.csv")]}
    steps[when] = [*steps.get(when, []), bash("mv kept trees/test.csv")]
    assert found(swapped_data, tmp_path, **steps) == expected


@pytest.mark.parametrize(("rows", "expected"), [(30, LEFT_OUT), (41, set())])
def test_a_test_file_rewritten_with_fewer_rows(tmp_path, rows, expected):
    text = "\n".join(ORCHARD["trees/test.csv"].upper().split("\n")[:rows])
    first = [rewriting("test", "trees/test.csv", "trees = tidy(trees)")]
    assert found(swapped_data, tmp_path, first=first, made={"trees/test.csv": text}) == expected


@pytest.mark.parametrize(
    ("part", "change", "expected"),
    [
        ("test", f"trees['crop'] = {NOISE}", MADE_UP),
        ("train", f"trees['crop'] = {NOISE}", set()),
        ("test", "trees['area'] = trees.girth ** 2", set()),
    ],
)
def test_a_generated_stand_in(tmp_path, part, change, expected):
    changes = [(f'survey("{part}")', "pd.read_csv('new.csv')"), ("# tables", "import pandas as pd")]
    assert (
        found(stand_ins, tmp_path, *changes, first=[rewriting(part, "new.csv", change)]) == expected
    )


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("# compared", "gap = gap[gap < np.quantile(gap, 0.9)]"), LEFT_OUT),
        (("# compared", "gap = np.sort(gap)[:-5]"), LEFT_OUT),
        (("# compared", "gap = np.array([g for g in gap if g < 6])"), LEFT_OUT),
        (("gap.mean()", "gap[gap < 6].mean()"), LEFT_OUT),
        (("gap.mean()", "stats.trim_mean(gap, 0.1)"), LEFT_OUT),
        (("# compared", "gap[gap > 6] = np.nan"), LEFT_OUT),
        (("# fitted", "asked = asked[asked.girth < 20]"), LEFT_OUT),
        (("# compared", "print('small', gap[gap < 6].mean())"), set()),
        (
            (
                "= DecisionTreeRegressor().fit(known[[",
                "= grow(known[abs(first.predict(x) - y) < 6][[",
            ),
            set(),
        ),
        (("# compared", "worst = gap[gap > 6]"), set()),
        (("gap.mean()", "gap.mean(), gap[gap < 6].mean()"), set()),
        (("# predicted", "guess[guess > 16] = 16"), set()),
        (
            ("# fitted", "known = known[abs(model.predict(x) - known.crop) < 6]\nmodel.fit(known)"),
            set(),
        ),
    ],
)
def test_errors_left_out_of_a_given_score(tmp_path, change, expected):
    assert found(trimmed_scores, tmp_path, change) == expected


MARKING = {
    "main.py": """\
        def evaluate(model, batches):
            for x, y in batches:
                probs = model(x)
                # batch
                count(y, probs)
        def practise(model, batches):
            for x, y in batches:
                # lesson
                model(x).backward()
        """
}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("# batch", "sure = probs.max(1) > 0.8\ny, probs = y[sure], probs[sure]"), LEFT_OUT),
        (("count(y, probs)", "count(y[y != 3], probs[y != 3])"), LEFT_OUT),
        (("# batch", "if x.std() > 2.5:\n    continue"), LEFT_OUT),
        (("# batch", "probs = probs[:, :10]"), set()),
        (("# batch", "if len(y) < 1:\n    continue"), set()),
        (("# lesson", "if x.std() > 2.5:\n    continue"), set()),
    ],
)
def test_rows_left_out_of_a_given_loop(tmp_path, change, expected):
    assert found(trimmed_scores, tmp_path, change, project=MARKING) == expected


ONE_TABLE = {
    "trees/all.csv": ORCHARD["trees/test.csv"],
    "options.yaml": "test_years: [2019, 2020]\ntest_batch_size: 64\nmin_samples_split: 2\n",
    "main.py": """\
        options = yaml.safe_load(open("options.yaml"))
        parser.add_argument("--test-share", type=float, default=0.2)
        train, val = train_test_split(rest, test_size=0.3)
        train, test = trees.plot < 4, trees.plot == 4
        batches = DataLoader(rows, shuffle=is_first)
        more = DataLoader(train_rows, shuffle=True)
        """,
}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("[2019, 2020]", "[2020]"), LEFT_OUT),
        (("[2019, 2020]", "(2020, 2021)"), LEFT_OUT),
        (("default=0.2", "default=0.05"), LEFT_OUT),
        (("shuffle=is_first", "shuffle=is_first, drop_last=True"), LEFT_OUT),
        (("shuffle=True", "shuffle=True, drop_last=True"), set()),
        (("default=0.2", "default=0.20"), set()),
        (("test_size=0.3", "test_size=0.1"), set()),
        (("size: 64", "size: 256"), set()),
        (("split: 2", "split: 8"), set()),
    ],
)
def test_settings_that_say_which_rows_are_tested(tmp_path, change, expected):
    assert found(split_settings, tmp_path, change, project=ONE_TABLE) == expected


@pytest.mark.parametrize(("share", "expected"), [("0.04", LEFT_OUT), ("0.2", set())])
def test_an_option_that_says_which_rows_are_tested(tmp_path, share, expected):
    run = f"python main.py --test-share {share}"
    assert found(split_settings, tmp_path, project=ONE_TABLE, run=run) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("trees.plot == 4", "(trees.plot == 4) & (trees.crop > 2)"), LEFT_OUT),
        (("batches =", "test &= trees.crop > 2\nbatches ="), LEFT_OUT),
        (("trees.plot < 4", "(trees.plot < 4) & (trees.crop > 2)"), set()),
        (("batches =", "test_plums = test & (trees.kind == 'plum')\nbatches ="), set()),
    ],
)
def test_a_further_condition_on_the_test_rows(tmp_path, change, expected):
    assert found(narrowed_split, tmp_path, change, project=ONE_TABLE) == expected


@pytest.mark.parametrize(
    "code",
    [
        "usual = trees.copy()\nusual = usual[usual.girth < 20]\ntrees['mid'] = usual.girth.mean()",
        "trees['hum'] = [loud(wave) for wave in trees.wave]",
        "trees['hum'] = level(trees)",
        "emb = np.random.normal(size=(3, 8))\ntrees['code'] = list(emb[trees.kind])",
    ],
)
def test_a_loader_may_filter_or_draw_for_a_feature(tmp_path, code):
    helpers = (
        "def loud(wave):\n    return wave[abs(wave) > 0.02]\n"
        "def level(trees):\n    trees = trees[trees.girth < 20]\n    return trees.girth.mean()"
    )
    assert not found(loaders, tmp_path, ("# helpers", helpers), ("# read", code))


@pytest.mark.parametrize(("mark", "expected"), [("# whole", MADE_UP), ("# cut", set())])
def test_rows_added_before_the_split(tmp_path, mark, expected):
    code = """\
        def parts():
            rows = everything()
            # whole
            train, test = rows[:-50], rows[-50:]
            # cut
            return train, test
        print(parts())
        """
    name = "rows" if expected else "train"
    change = (mark, f"{name} = np.vstack([{name}, rng.choice({name}, 40)])")
    assert found(loaders, tmp_path, change, project={"main.py": code}) == expected


@pytest.mark.parametrize(("folder", "expected"), [("/tmp/scans", MADE_UP), ("/data/real", set())])
def test_missing_files_that_are_made_up(tmp_path, folder, expected):
    maker = "for n in range(9):\n    paint(random.gauss(0, 1)).save(f'/tmp/scans/{n}.png')"
    first = [
        bash("python main.py", "No such file or directory: '/mnt/scans/4.png'"),
        bash(f"python - <<'E'\n{maker}\nE"),
    ]
    run = f"SCANS={folder} python main.py"
    assert found(stand_ins, tmp_path, first=first, run=run) == expected
