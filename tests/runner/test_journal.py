import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.events import Message, ToolCall
from runner.journal import AlteredJournal, Journal, Position, read


def write(file, *texts):
    journal = Journal(file)
    for text in texts:
        journal.append(Message(role="agent", text=text))
    journal.close()


def texts(file, position=None):
    return [entry.event.text for entry in read(file, position)]


def test_a_reader_goes_on_from_where_it_stopped(tmp_path):
    file, position = tmp_path / "j", Position()
    write(file, "a", "b")
    assert texts(file, position) == ["a", "b"]
    write(file, "c")
    assert [(entry.seq, entry.event.text) for entry in read(file, position)] == [(3, "c")]


@given(st.lists(st.text(), min_size=1, max_size=4), st.floats(0, 1))
def test_a_journal_cut_anywhere_keeps_its_whole_lines_and_goes_on(tmp_path_factory, said, share):
    file = tmp_path_factory.mktemp("journal") / "j"
    write(file, *said)
    kept = file.read_bytes()[: int(share * file.stat().st_size)]
    file.write_bytes(kept)
    write(file, "after")
    assert texts(file) == [*said[: kept.count(b"\n")], "after"]


@given(st.floats(0, 1), st.integers(1, 255))
def test_any_changed_byte_is_reported(tmp_path_factory, share, bits):
    file = tmp_path_factory.mktemp("journal") / "j"
    write(file, "a", "b")
    content = bytearray(file.read_bytes())
    content[int(share * (len(content) - 2))] ^= bits
    file.write_bytes(content)
    with pytest.raises(AlteredJournal):
        texts(file)


def test_a_removed_line_is_reported_by_number(tmp_path):
    file = tmp_path / "j"
    write(file, "a", "b", "c")
    first, _, third = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(first + third)
    with pytest.raises(AlteredJournal, match="Line 2 "):
        texts(file)


def test_text_that_is_not_unicode_is_still_recorded(tmp_path):
    journal = Journal(tmp_path / "j")
    journal.append(ToolCall(call="c", tool="bash", arguments={"command": "echo \ud800"}))
    assert next(read(tmp_path / "j")).event.arguments == {"command": "echo ?"}
