from audit.events import GpuReading
from runner.control import placing
from runner.host.capacity import Capacity
from runner.store import hosts, runs
from runner.store.run import Run

GB = 2**30


def queue(store, gpus=0, gpu_memory=0, memory=GB, **more):
    needs = {"cores": 1, "memory": memory, "gpus": gpus, "gpu_memory": gpu_memory}
    return runs.add(store, Run("t", "a", sandbox="local", needs=needs, **more))


def place(store, **offers):
    capacities = {
        name: Capacity(**{"cores": 8, "memory": 64 * GB, "free_disk": 99 * GB} | offer)
        for name, offer in offers.items()
    }
    placing.place(store, capacities, lambda run: None)
    return runs.page(store, runs.Filter(), "oldest")


def cards(*sizes):
    return [
        GpuReading(uuid=f"GPU-{n}", index=n, name="card", memory_total=size * GB)
        for n, size in enumerate(sizes)
    ]


def test_no_device_is_given_twice_or_taken_from_someone_else(store):
    for _ in range(3):
        queue(store, gpus=1)
    offer = {"gpus": cards(24, 24, 24), "busy_gpus": ["GPU-0"]}
    place(store, local=offer)
    placed = place(store, local=offer)
    assert [run.gpus for run in placed] == [["GPU-1"], ["GPU-2"], []]
    assert placed[2].waiting == "waits for 1 free GPU(s)"


def test_a_large_device_is_kept_for_the_run_that_needs_it(store):
    queue(store, gpus=1)
    queue(store, gpus=1, gpu_memory=40 * GB)
    assert [run.gpus for run in place(store, local={"gpus": cards(80, 24)})] == [
        ["GPU-1"],
        ["GPU-0"],
    ]


def test_memory_is_not_promised_twice(store):
    queue(store, memory=40 * GB)
    queue(store, memory=40 * GB)
    assert [run.state for run in place(store, local={})] == ["working", "queued"]


def test_a_drained_full_or_silent_host_takes_nothing_and_says_why(store):
    queue(store)
    assert "disk space" in place(store, local={"free_disk": 1})[0].waiting
    hosts.update(store, "local", problem="timed out")
    assert place(store)[0].waiting == "waits for local: timed out"
    hosts.update(store, "local", drained=True)
    assert "drained" in place(store, local={})[0].waiting


def test_runs_spread_over_the_hosts_that_they_may_use(store):
    store.execute("INSERT INTO hosts VALUES ('elm', 'ssh', '{}', 0, '{}', NULL, NULL)")
    queue(store, hosts=["local"])
    queue(store)
    queue(store, hosts=["local"])
    assert [run.host for run in place(store, local={}, elm={})] == ["local", "elm", "local"]
