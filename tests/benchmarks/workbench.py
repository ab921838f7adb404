"""An agent's workbench in this process, with a real sandbox and a real journal."""

from contextlib import closing, contextmanager

from runner import sandbox
from runner.control import queueing
from runner.control.launchers.local import job_here
from runner.journal import Journal
from runner.worker.folder import RunFolder
from runner.worker.stages import Stages
from runner.worker.workbench import Workbench
from tasks.folder import load_task
from tests.benchmarks.measuring import store_with_task


@contextmanager
def workbench(sandbox_name):
    with store_with_task() as store:
        [run] = queueing.plan(store, queueing.Request("tiny", command="true", sandbox=sandbox_name))
        queueing.enqueue(store, run)
        job, folder = job_here(store.home, run), RunFolder(store.home.run(run.id))
        folder.path.mkdir(parents=True)
        task, backend = load_task(job.task), sandbox.backend(sandbox_name, job.environments)
        stages = Stages(job, task, backend, backend.prepare(task, lambda _: None), folder.scratch)
        with closing(Journal(folder.journal)) as journal:
            bench = Workbench(stages, folder, journal)
            bench.sandbox = stages.work(bench.workspace, [], [], {}, {})
            with closing(bench.sandbox):
                yield bench
