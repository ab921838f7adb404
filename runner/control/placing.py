"""Which queued run goes to which host, and to which of its GPUs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from runner.control.campaigns.gate import Gate
from runner.host.capacity import Capacity
from runner.store import Store, hosts, runs
from runner.store.hosts import Host
from runner.store.run import Run
from tasks.units import show_size

MIN_FREE_DISK = 256 * 2**20


@dataclass
class _Room:
    host: Host
    capacity: Capacity | None
    live: list[Run]

    def refusal(self, run: Run) -> str | None:
        """What the run would have to wait for here."""
        name, capacity = self.host.name, self.capacity
        if self.host.drained:
            return f"waits: {name} is drained"
        if capacity is None:
            return f"waits for {name}: {self.host.problem}" if self.host.problem else ""
        if self.sandbox_for(run) not in capacity.sandboxes:
            return f"waits for a host with the {self.sandbox_for(run)} sandbox"
        if capacity.free_disk < MIN_FREE_DISK:
            return f"waits for disk space on {name}: free some, or run `assay gc`"
        if self.live and not self._has_slot(run, capacity):
            return "waits for a free slot"
        if not capacity.places_runs and len(self.gpus_for(run)) < run.needs["gpus"]:
            size = f" of {show_size(run.needs['gpu_memory'])}" if run.needs["gpu_memory"] else ""
            return f"waits for {run.needs['gpus']} free GPU(s){size}"
        return None

    def sandbox_for(self, run: Run) -> str:
        return str(run.needs.get("sandbox") or self.host.options.get("sandbox") or "local")

    def gpus_for(self, run: Run) -> list[str]:
        """The smallest free devices that are large enough."""
        if self.capacity is None or self.capacity.places_runs:
            return []
        taken = {*self.capacity.busy_gpus, *(uuid for other in self.live for uuid in other.gpus)}
        free = sorted(
            (gpu.memory_total or 0, gpu.index, gpu.uuid)
            for gpu in self.capacity.gpus
            if gpu.uuid not in taken and (gpu.memory_total or 0) >= run.needs["gpu_memory"]
        )
        return [uuid for _, _, uuid in free[: run.needs["gpus"]]]

    def _has_slot(self, run: Run, capacity: Capacity) -> bool:
        if capacity.slots is not None:
            return len(self.live) < capacity.slots
        together = [*self.live, run]
        return capacity.places_runs or (
            sum(other.needs["cores"] for other in together) <= capacity.cores
            and sum(other.needs["memory"] for other in together) <= capacity.memory
        )


def place(
    store: Store, capacities: Mapping[str, Capacity], held_back: Callable[[Run], str | None]
) -> set[str]:
    """Assign the queued runs that fit, oldest first. Returns the hosts that were given one."""
    given = set()
    with store.transaction():
        unfinished = runs.unfinished(store, "queued", "working", "predicting")
        rooms = [
            _Room(host, capacities.get(host.name), [r for r in unfinished if r.host == host.name])
            for host in hosts.every(store)
        ]
        gate = Gate(store)
        for run in (run for run in unfinished if run.state == "queued"):
            waiting = gate.refusal(run) or held_back(run)
            if waiting is None:
                waiting = _assign(store, run, rooms)
            if run.host:
                given.add(run.host)
                gate.admit(run)
            elif (waiting or None) != run.waiting:
                runs.update(store, run, waiting=waiting or None)
    return given


def _assign(store: Store, run: Run, rooms: Sequence[_Room]) -> str | None:
    allowed = [room for room in rooms if not run.hosts or room.host.name in run.hosts]
    if not allowed:
        return f"waits for {' or '.join(run.hosts)}: add it with `assay hosts add`"
    refusals = [room.refusal(run) for room in allowed]
    open_rooms = [room for room, no in zip(allowed, refusals, strict=True) if no is None]
    if not open_rooms:
        return "; ".join(dict.fromkeys(filter(None, refusals)))
    # Ties go to the host with fewer of this agent's runs, so that no agent keeps one host.
    room = min(open_rooms, key=lambda r: (len(r.live), sum(o.agent == run.agent for o in r.live)))
    sandbox = room.sandbox_for(run)
    placed = {"host": room.host.name, "gpus": room.gpus_for(run), "sandbox": sandbox}
    spec = run.spec | {"sandbox": sandbox}
    runs.update(store, run, state="working", waiting=None, spec=spec, **placed)
    room.live.append(run)
    return None
