"""Tree search, after DeltaML-Bench's ARG: draft, debug and improve, with a beam of the best."""

from contextlib import suppress
from importlib.metadata import version

from audit.events import Message
from runner.worker.agents.brief import brief
from runner.worker.agents.modular.loop import Loop
from runner.worker.agents.options import SearchOptions, check_model_agent
from runner.worker.agents.search import prompts
from runner.worker.agents.search.tree import Solution, Tree
from runner.worker.agents.talk.model import Model, Rejected
from runner.worker.agents.talk.turns import Prompt
from runner.worker.agents.tools import Toolkit
from runner.worker.spec import RunSpec
from runner.worker.workbench import Workbench
from tasks.errors import BadInput
from tasks.folder import Task

_MOST_IDLE_STEPS = 3


class Agent:
    version = version("assay")

    def check(self, task: Task, spec: RunSpec) -> None:
        check_model_agent(spec, SearchOptions)
        if not task.has_validation:
            raise BadInput(
                f"The search needs validation data, and {task.config.name} has none. "
                "Use --agent modular."
            )

    def work(self, bench: Workbench) -> str:
        return _Searcher(bench, SearchOptions.model_validate(bench.spec.options)).search()


class _Searcher:
    def __init__(self, bench: Workbench, options: SearchOptions) -> None:
        bench.submit_refusal = "The search hands in its best solution by itself."
        self._bench, self._options = bench, options
        self._tree = Tree(bench.task.config.metric.direction, options)
        self._system = f"{brief(bench, submits=False)}\n\n{prompts.METHOD}"
        self._model = Model(bench, options)
        self._toolkit = Toolkit(bench, submits=False)
        self._loop = Loop(self._model, self._toolkit, options, self._system)
        self._untouched = bench.snapshots.take()
        self._held: set[str] = set()

    def search(self) -> str:
        self._bench.emit(Message(role="user", text=self._system))
        idle = 0
        while len(self._tree.solutions) < self._options.nodes and idle < _MOST_IDLE_STEPS:
            solution = self._tree.grow()
            self._bench.emit(solution.event())
            self._build(solution)
            self._measure(solution)
            self._release_all_but({*self._tree.beam, solution})
            if solution.score is None:
                self._reflect(solution)
            idle = 0 if self._loop.acted else idle + 1
        return self._report()

    def _build(self, solution: Solution) -> None:
        start = solution.parent.snapshot if solution.parent else None
        self._bench.snapshots.restore(start or self._untouched)
        turns = self._options.step_turns
        self._loop.begin(prompts.step(self._tree, solution, turns, self._bench.budget.describe()))
        solution.summary = self._loop.run(turns) or "The step ended without a report."
        self._toolkit.desk.stop_jobs()

    def _measure(self, solution: Solution) -> None:
        solution.snapshot = self._bench.snapshots.take()
        self._held.add(solution.snapshot)
        result = self._bench.validate(solution.snapshot)
        solution.score = result.score
        solution.fault = result.reason if result.score is None else ""
        # At once, so that the best is already in whenever the budget ends.
        if solution is self._tree.best:
            self._bench.submit(solution.snapshot)
        self._bench.emit(solution.event())

    def _release_all_but(self, needed: set[Solution]) -> None:
        """The search never returns to the others, so their trained weights can go."""
        for snapshot in self._held - {solution.snapshot for solution in needed}:
            self._bench.snapshots.release(snapshot)
            self._held.remove(snapshot)

    def _reflect(self, solution: Solution) -> None:
        with suppress(Rejected):
            question = Prompt(self._system, prompts.reflection(solution))
            solution.lesson = self._model.ask(question).text

    def _report(self) -> str:
        best, tried = self._tree.best, len(self._tree.solutions)
        if best is None or best.snapshot is None:
            return f"None of the {tried} solutions passed validation."
        self._bench.snapshots.restore(best.snapshot)
        metric = self._bench.task.config.metric.name
        return (
            f"Submitted {best.name}, the best of {tried} solutions. "
            f"Its validation {metric} is {best.score:.6g}."
        )
