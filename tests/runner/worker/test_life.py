from audit.events import Finished
from runner import journal
from runner.control import queueing
from runner.control.launchers.local import job_here
from runner.sandbox import local
from runner.worker.folder import RunFolder
from runner.worker.life import Worker
from tasks.errors import InfrastructureError


def test_a_host_where_no_sandbox_starts_is_blamed_with_the_mend(store, tiny, monkeypatch):
    [run] = queueing.plan(store, queueing.Request("tiny", command="true"))
    folder = RunFolder(store.home.run(queueing.enqueue(store, run).id))
    folder.path.mkdir(parents=True)
    folder.job.write_text(job_here(store.home, run).model_dump_json())

    def refuse(*_):
        raise InfrastructureError("The sandbox could not start: unshare is not permitted")

    monkeypatch.setattr(local, "open_sandbox", refuse)
    Worker(folder, {}).run()
    *_, last = journal.read(folder.journal)
    assert isinstance(last.event, Finished)
    assert last.event.ending.owner == "infrastructure"
    assert "--sandbox docker" in last.event.ending.reason
