"""The worker's memory and the journal over 2,000 turns of a model."""

from tests.benchmarks.measuring import new_store, scratch, show_size, within
from tests.rigs.model_runs import provider
from tests.rigs.model_server import Call, Reply
from tests.rigs.tiny import own_processes, run, sealed_task


def measure(quick):
    quarter = 10 if quick else 500
    memory, size = [], []

    def endless(_):
        if server.count % quarter == 0:
            [worker] = own_processes(store.home, "runner.worker")
            memory.append(worker.memory_info().rss)
            size.append(next(store.home.path.glob("runs/*/journal.jsonl")).stat().st_size)
        call = Call("bash", {"command": f"seq -f 'step %g of turn {server.count}' 200"})
        return Reply(f"Turn {server.count}.", [call] if server.count <= 4 * quarter else [])

    with (
        new_store() as store,
        scratch() as folder,
        provider(endless, keep_requests=False) as server,
    ):
        sealed_task(store, folder)
        assert run(store, agent="modular", model="a-model").owner == "agent"
    yield within("memory at the end, and a quarter in", memory[3], memory[0], 1.2, show_size)
    yield within("journal at the end, and a quarter in", size[3], size[0], 4.4, show_size)
