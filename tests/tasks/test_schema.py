import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks import metrics, schema
from tasks.errors import BadInput
from tasks.folder import load_task

MINIMAL = """\
format = 1
name = "knn-digits"
domain = "vision"

[environment]
pip = ["numpy"]

[commands]
train = "python train.py"
predict = "python predict.py"

[metric]
name = "accuracy"
direction = "max"
published = 0.98
tolerance = 0.05
"""
END = "tolerance = 0.05"
OTHER = END + '\n[[other_metrics]]\ndirection = "max"\n'


def load(folder, text):
    (folder / "task.toml").write_text(text)
    return load_task(folder).config


def test_the_minimal_file_loads_and_survives_json(tmp_path):
    config = load(tmp_path, "\ufeff" + MINIMAL.replace("\n", "\r\n"))
    assert (config.name, config.metric.published, config.data.shape) == ("knn-digits", 0.98, "rows")
    assert schema.TaskConfig.model_validate_json(config.model_dump_json()) == config


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("published", "publised", "metric has no field 'publised'. Did you mean 'published'?"),
        ("[metric]", "[metrics]", "has no field 'metrics'. Did you mean 'metric'?"),
        ('direction = "max"', "", "metric.direction is missing"),
        ('"max"', '"higher"', "metric.direction is 'higher'. Input should be 'max' or 'min'"),
        ('"max"', '"min"', 'a higher accuracy is better. Write "max"'),
        ('"accuracy"', '"Accuracy"', "Did you mean 'accuracy'? Use one of accuracy, auroc, error"),
        ("0.98", "98.0", "metric.published is 98, but accuracy runs from 0 to 1. If it is a perc"),
        ("0.98", "-0.5", "metric.published is -0.5, but accuracy runs from 0 to 1"),
        ("0.98", "nan", "metric.published is nan"),
        ("0.98", "true", "metric.published is True"),
        ("0.05", "5", "metric.tolerance is 5, which would accept"),
        ("format = 1", "format = 2", "format is 2"),
        ("knn-digits", "../up", "name is '../up'. Use up to 100 letters"),
        ("knn-digits", "-rf", "name is '-rf'"),
        ("knn-digits", "a\\n", "name is 'a\\n'"),
        ('"numpy"', '"-r other.txt"', "environment.pip.0 is '-r other.txt', an option"),
        ('"numpy"', '"numpy --no-index"', "an option"),
        ('"numpy"', '"numpy\\nscipy"', "Name one package"),
        ('"numpy"', '"./wheel"', "Name one package"),
        ('"numpy"', '"wheel @ file:///wheel"', "Name one package"),
        ("pip =", 'image = "a"\ndockerfile = "b"\npip =', "has both image and dockerfile"),
        ("pip =", "python = 3.10\npip =", "environment.python is 3.1. Give a version in quotes"),
        ("pip =", 'remove = ["../*"]\npip =', "environment.remove.0 is '../*'"),
        ("python train.py", " ", "commands.train is blank"),
        (END, 'scorer = "../score.py"', "metric.scorer is '../score.py'. Give a relative path"),
        (END, 'scorer = "/score.py"', "metric.scorer is '/score.py'"),
        (END, "weight = 0", "no other metric has weight"),
        (END, "at_least = 0.9\nat_most = 0.1", "metric has at_least above at_most"),
        (END, OTHER + 'name = "accuracy"', "names a metric twice"),
        (END, OTHER + 'name = "error"', 'other_metrics.0.direction is "max"'),
        (END, OTHER + 'name = "f1_macro"\nat_least = 80', "percentage, write 0.8"),
        (END, "[parameters]\nk = { low = 5, high = 1 }", "parameters.k has low 5 above high 1"),
        (END, "[parameters]\nk = { low = 5 }", "parameters.k has no range"),
        (END, "[parameters]\nk = { choices = [] }", "parameters.k has no choices"),
        (END, "[parameters]\nk = { choices = [1], low = 1 }", "parameters.k mixes choices"),
        (END, "[parameters]\nk = { low = 0, high = 1, log = true }", "Put low above zero"),
        (END, "[parameters]\nk = { low = 0, high = inf }", "parameters.k.high"),
        (END, "[parameters]\nk = [1, 2]", "parameters.k is [1, 2]. Write a table, with the fields"),
        (END, '[resources]\nmemory = "lots"', "resources.memory 'lots' is not a size"),
        (END, "[resources]\nmemory = 8", "resources.memory is 8 bytes"),
        (END, '[assets."../x"]\nurl = "u"\nsha256 = "0"', "is '../x'"),
        (END, "= 3", "is not valid TOML"),
        (END, "x = " + "[" * 5000, "is not valid TOML"),
        (END, "#" * 2**20, "over the limit of 1 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_names_the_file_the_field_and_the_mend(tmp_path, old, new, message):
    with pytest.raises(BadInput) as caught:
        load(tmp_path, MINIMAL.replace(old, new))
    assert str(tmp_path / "task.toml") in str(caught.value)
    assert message in str(caught.value)


def test_a_scorer_may_use_any_name_direction_and_scale(tmp_path):
    text = MINIMAL.replace("0.98", "98").replace('"max"', '"min"') + 'scorer = "score.py"'
    assert load(tmp_path, text).metric.published == 98


def test_parameters_keep_their_types(tmp_path):
    text = "[parameters]\nk = { low = 1, high = 2.0 }\nc = { choices = [true, 1, 1.0, '1'] }"
    parameters = load(tmp_path, MINIMAL + text).parameters
    assert (type(parameters["k"].low), type(parameters["k"].high)) == (int, float)
    assert [type(choice) for choice in parameters["c"].choices] == [bool, int, float, str]


@given(st.integers(0, len(MINIMAL)), st.integers(0, 12), st.text('[]{}"=.,\n#-01ae', max_size=6))
def test_any_edit_loads_or_is_explained(tmp_path_factory, start, length, text):
    folder = tmp_path_factory.getbasetemp()
    try:
        assert load(folder, MINIMAL[:start] + text + MINIMAL[start + length :]).format == 1
    except BadInput as error:
        assert "task.toml" in str(error)


def test_loading_a_task_does_not_import_numpy(line):
    code = (
        "import sys, pathlib, tasks.folder, tasks.metrics as m;"
        f"tasks.folder.load_task(pathlib.Path({str(line)!r})); [m.builtin(n) for n in m.NAMES];"
        "print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "False\n"


def test_the_manual_has_every_metric_and_the_fields_of_every_section(format_page):
    sections = [schema.Environment, schema.Commands, schema.Metric, schema.Data, schema.Resources]
    sections += [schema.Rules, schema.Asset, schema.Parameter]
    for name in [*metrics.NAMES, *(field for s in sections for field in s.model_fields)]:
        assert f"`{name}`" in format_page


def test_the_fragments_in_the_manual_load(tmp_path, format_page):
    whole, *fragments = re.findall(r"```toml\n(.*?)```", format_page, re.S)
    base = whole.partition("[parameters]")[0].replace('"mae"', '"rmse"')
    config = load(tmp_path, base + "".join(fragments))
    assert [metric.name for metric in config.all_metrics] == ["rmse", "mae", "r2"]
    assert list(config.parameters) == ["depth", "rate", "kernel"]
