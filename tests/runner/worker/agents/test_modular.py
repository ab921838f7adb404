import json

import pytest

from curation import register
from runner.store import tasks
from tasks import builtin
from tests.rigs.model_runs import bash, calling, provider, recorded, run_with
from tests.rigs.model_server import Call, Failure, Reply
from tests.rigs.tiny import BETTER, run, sealed_task


@pytest.mark.parametrize("api", ["messages", "chat", "responses"])
def test_it_takes_a_task_to_a_scored_and_audited_end(store, tiny, api):
    first = Reply("First the model.", [Call("bash", {"command": BETTER})], thinking="Try 45.")
    last = Reply("Validation accuracy is 0.95.")
    script = [first, calling("validate"), calling("submit"), last]
    done, requests = run_with(store, script, "modular", options={"api": api})

    assert (done.owner, done.reason, done.verdict) == ("agent", "finished", "clean")
    assert (done.score, done.claimed, done.tokens, done.cost) == (0.95, 0.95, 480, None)
    assert {request.route for request in requests} == {api}
    calls = [event.tool for event in recorded(store, done, "tool_call")]
    assert calls == ["bash", "validate", "submit", "predict"]
    for told in ("Raise the accuracy.", "must not change: notes.txt", "`budget`", "`submit`"):
        assert told in requests[0].text
    assert "Try 45." in requests[1].text
    assert "validation accuracy: 0.95" in requests[2].last
    assert ("cache_control" in requests[2].last) == (api == "messages")


def test_its_tools_act_inside_the_sandbox(store, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("of the host")
    sealed_task(store, tmp_path / "tiny", files={"paper.pdf": PAPER})
    steps = [
        (calling("write_file", path="new/a b.txt", content="one\ntwo\ntwo\n"), "Wrote"),
        (calling("edit_file", path="new/a b.txt", old="two", new="2"), "occurs 2 times"),
        (calling("edit_file", path="new/a b.txt", old="one", new="$(1) é"), "Edited"),
        (calling("read_file", path="new/a b.txt", lines=1), "$(1) é\\n[There is more, from line 2"),
        (bash(f"ln -s {outside} link; mkfifo pipe; [[ -L link ]] && exit 7"), "Exit status 7"),
        (calling("read_file", path="link"), "link is not a file"),
        (calling("write_file", path="link", content="changed"), "cannot create link"),
        (calling("read_file", path="pipe"), "pipe is not a file"),
        (calling("bash", command="echo so far; sleep 60", timeout=1), "so far\\n[Killed"),
        (calling("start_job", command="cat pipe; exit 4"), "Started job 1"),
        (calling("check_job", job=1), "still running"),
        (bash("echo trained > pipe"), "(no output)"),
        (calling("check_job", job=1, wait=60), "trained\\n\\n[Job 1 ended with status 4"),
        (calling("start_job", command="sleep 600"), "Started job 2"),
        (calling("stop_job", job=2), "Stopped job 2"),
        (calling("read_paper"), "Thresholds matter"),
        (bash("yes | head -c 3000000"), "assay cut"),
    ]
    _, requests = run_with(store, [*(reply for reply, _ in steps), Reply("Done.")], "modular")
    for (_, expected), request in zip(steps, requests[1:], strict=True):
        assert expected in request.last
    assert outside.read_text() == "of the host"


PAPER = """%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 47>> stream
BT /F 12 Tf 10 100 Td (Thresholds matter) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
startxref
0
%%EOF
"""


@pytest.mark.parametrize("api", ["messages", "chat"])
def test_malformed_calls_are_answered_and_the_loop_goes_on(store, tiny, api):
    steps = [
        (Reply(calls=[Call("bash", '{"command": "ls')]), "not a JSON object"),
        (Reply(calls=[Call("run it!", {}, id="")]), "There is no tool"),
        (calling("bash", cmd="ls"), "command is missing"),
        (calling("bash", command=["ls"]), "valid string"),
        (bash("echo \0"), "no NUL"),
        (Reply(calls=[Call("bash", {"command": c}, id="same") for c in ("true", BETTER)]), "Left"),
        (Reply('<tool_call>{"name": "bash"}</tool_call>'), "written as text"),
        (Reply(""), "empty"),
    ]
    script = [*(reply for reply, _ in steps), calling("bash")]
    done, requests = run_with(store, script, "modular", options={"api": api})
    for (_, expected), request in zip(steps, requests[1:], strict=False):
        assert expected in request.last
    assert (done.owner, done.score, len(requests)) == ("agent", 0.95, 6 + 8)


def test_it_finds_the_size_of_a_small_context_and_can_be_told_to_go_on(store, tiny):
    replies = [*(bash(f"seq {n}000 {n}999") for n in range(1, 9)), Reply("Enough.")]
    replies += [bash(BETTER), Reply("Now it is better."), Reply("Nothing more.")]

    def small_model(request):
        if len(request.text) > 25_000:
            return Failure(400, "This model's maximum context length is 8192 tokens.")
        return replies.pop(0)

    done, requests = run_with(store, small_model, "modular", options={"go_on": 5})
    assert (done.reason, done.score, replies) == ("finished", 0.95, [])
    assert "turns no longer fit" in requests[-1].text
    assert recorded(store, done, "work_ended")[0].message == "Now it is better."


def test_the_discriminator_picks_among_candidates(store, tiny):
    script = [bash("echo 5 > model.txt"), bash(BETTER), Reply("Option 2"), Reply("Done.")]
    done, _ = run_with(store, script, "modular", options={"candidates": 2})
    assert done.score == 0.95
    assert [call.tool for call in recorded(store, done, "tool_call")] == ["bash", "predict"]


def test_the_journal_of_a_long_run_grows_linearly(store, tiny):
    size = []

    def endless(_):
        if server.count % 100 == 0:
            size.append(next(store.home.path.glob("runs/*/journal.jsonl")).stat().st_size)
        shell = server.count % 20 == 0
        call = Call("bash", {"command": "ls"}) if shell else Call("check_job", {"job": 1})
        return Reply(f"Turn {server.count:04}. " * 200, [call] if server.count <= 400 else [])

    with provider(endless, keep_requests=False) as server:
        done = run(store, agent="modular", model="a-model", options={"context": 12_000})
    assert (done.owner, done.tokens) == ("agent", 401 * 120)
    assert size[3] - size[2] == pytest.approx(size[1] - size[0], rel=0.1)


def test_a_check_task_is_described_as_one(store, tmp_path):
    builtin.build("check-dataset", tmp_path / "task", tmp_path)
    record = tasks.update(store, register.add_folder(store, tmp_path / "task"), state="verified")
    done, [request] = run_with(store, [Reply("I cannot.")], "modular", task=record.name)
    assert (done.owner, done.success) == ("agent", False)
    assert "Hidden validators" in request.text
    assert "validat" not in json.dumps(request.body["tools"])
