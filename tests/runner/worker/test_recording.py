import re

from audit.events import Output
from runner.worker import recording
from runner.worker.recording import EDGE, Recorder


def recorded(*pieces):
    events = []
    call = Recorder(events.append).begin("bash", {})
    for piece in pieces:
        call.on_output("stdout", piece)
        call.flush()
    call.end(0)
    return "".join(event.text for event in events if isinstance(event, Output)), call.output


def test_a_character_split_across_reads_survives():
    whole = "é€\n".encode()
    assert recorded(whole[:1], whole[1:3], whole[3:]) == ("é€\n", "é€\n")


def test_a_flood_is_cut_and_the_cut_is_marked_with_its_size(monkeypatch):
    monkeypatch.setattr(recording, "BURST", 200_000)
    monkeypatch.setattr(recording, "REFILL", 0)
    text, shown = recorded(*[b"x" * 50_000] * 200, b"the end")
    cut = sum(int(n.replace(",", "")) for n in re.findall(r"cut ([\d,]+) characters", text))
    assert text.count("x") + cut == 10_000_000
    assert len(text) < 220_000 and text.endswith("the end")
    assert len(shown) < 2 * EDGE + 100 and shown.endswith("the end")
