from contextlib import closing

import pytest

from audit.events import Finished, StageStarted
from runner import journal
from runner.control import queueing
from runner.control.launchers.local import job_here
from runner.sandbox import local
from runner.worker.folder import RunFolder
from runner.worker.life import Worker
from tasks.errors import InfrastructureError


@pytest.fixture
def folder(store, tiny):
    [run] = queueing.plan(store, queueing.Request("tiny", command="true"))
    folder = RunFolder(store.home.run(queueing.enqueue(store, run).id))
    folder.path.mkdir(parents=True)
    folder.job.write_text(job_here(store.home, run).model_dump_json())
    return folder


def test_a_worker_goes_on_from_one_reading_of_its_journal(folder, monkeypatch):
    with closing(journal.Journal(folder.journal)) as earlier:
        earlier.append(StageStarted(stage="work"))
    readings, read = [], journal.read
    monkeypatch.setattr(journal, "read", lambda *asked: readings.append(asked) or read(*asked))
    Worker(folder, {}).run()
    _, last = read(folder.journal)
    assert (len(readings), last.seq) == (1, 2)
    assert "the worker died" in last.event.ending.reason


def test_a_host_where_no_sandbox_starts_is_blamed_with_the_mend(folder, monkeypatch):
    def refuse(*_):
        raise InfrastructureError("The sandbox could not start: unshare is not permitted")

    monkeypatch.setattr(local, "open_sandbox", refuse)
    Worker(folder, {}).run()
    *_, last = journal.read(folder.journal)
    assert isinstance(last.event, Finished)
    assert last.event.ending.owner == "infrastructure"
    assert "--sandbox docker" in last.event.ending.reason
