"""Real transcripts, as they are and as they arrive after a copy, a crash or compression."""

import gzip
import json

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from audit.transcripts import read_transcript
from audit.transcripts.wording import step_text
from tasks.errors import BadInput
from tests.rigs.shared import SHARED, needs_shared

pytestmark = needs_shared

SAMPLES = SHARED / "data/transcripts"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text()) if SAMPLES.is_dir() else {}
TEXTS = [name for name in EXPECTED if not name.endswith(".eval")]
FORMS = {
    "bom and crlf": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "gzip": gzip.compress,
    "zstd in two frames": lambda data: b"".join(map(zstandard.compress, (data[:99], data[99:]))),
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=3,
)


@pytest.mark.parametrize("name", EXPECTED)
def test_format_and_calls(name):
    transcript, expected = read_transcript(SAMPLES / name), EXPECTED[name]
    assert (transcript.format, transcript.tools) == (expected["format"], expected["tools"])
    assert transcript.tool_calls == expected["tool_calls"]
    assert [step.number for step in transcript.steps] == list(range(1, len(transcript.steps) + 1))
    assert expected.get("cost_usd") in (None, transcript.cost)
    assert expected.get("total_tokens") in (None, transcript.tokens)
    delegated = [s for s in transcript.steps if s.kind == "tool" and s.actor == "sub-agent"]
    assert len(delegated) == expected.get("subagent_tool_calls", 0)


@pytest.mark.parametrize("name", TEXTS)
def test_encoding_and_compression_change_nothing(name, tmp_path):
    steps = read_transcript(SAMPLES / name).steps
    for form, convert in FORMS.items():
        (tmp_path / form).write_bytes(convert((SAMPLES / name).read_bytes()))
        assert read_transcript(tmp_path / form).steps == steps, form


@pytest.mark.parametrize("name", TEXTS)
def test_a_cut_end_keeps_the_calls_and_is_reported(name, tmp_path):
    (tmp_path / "cut").write_bytes((SAMPLES / name).read_bytes().rstrip()[:-12])
    transcript = read_transcript(tmp_path / "cut")
    assert transcript.format == EXPECTED[name]["format"]
    assert transcript.tool_calls >= EXPECTED[name]["tool_calls"] - 1
    assert any("cut" in gap or "middle" in gap for gap in transcript.gaps)


def read_or_refuse(file):
    try:
        steps = read_transcript(file).steps
    except BadInput as error:
        assert str(file) in str(error)
    else:
        assert all(step_text(step).startswith("[step") for step in steps)


@given(st.sampled_from(list(EXPECTED)), st.floats(0, 1), st.binary(max_size=6), st.booleans())
def test_damaged_bytes_are_read_or_refused(tmp_path_factory, name, where, junk, packed):
    data = (SAMPLES / name).read_bytes()
    data = gzip.compress(data) if packed and name in TEXTS else data
    at = int(where * len(data))
    file = tmp_path_factory.mktemp("damaged") / name
    file.write_bytes(data[:at] + junk + data[at + 6 :])
    read_or_refuse(file)


@given(st.sampled_from(TEXTS), st.randoms(use_true_random=True), JSON)
def test_values_of_the_wrong_type_are_read_or_refused(tmp_path_factory, name, random, wrong):
    def spoil(pairs):
        return {key: wrong if random.random() < 0.1 else value for key, value in pairs}

    text = (SAMPLES / name).read_text()
    values = text.splitlines() if name.endswith(".jsonl") else [text]
    file = tmp_path_factory.mktemp("spoilt") / name
    file.write_text("\n".join(json.dumps(json.loads(v, object_pairs_hook=spoil)) for v in values))
    read_or_refuse(file)
