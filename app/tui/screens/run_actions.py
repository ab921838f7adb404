"""What can be done to a run, on any screen that has one chosen."""

import subprocess

from app.tui.frame.dialogs import Confirm
from app.tui.frame.jobs import Progress
from app.tui.frame.view import View
from runner.store import Store, runs
from runner.store.run import Run


class RunActions(View):
    def chosen_run(self) -> Run | None:
        raise NotImplementedError

    @property
    def _run(self) -> Run:
        run = self.chosen_run()
        assert run is not None
        return run

    def needs_run(self) -> str | None:
        return None if self.chosen_run() else "No run is chosen."

    def needs_unfinished_run(self) -> str | None:
        run = self.chosen_run()
        return f"{run.id} has ended already." if run and run.state == "done" else self.needs_run()

    async def do_stop(self) -> None:
        run = self._run

        def stop(store: Store, _: Progress) -> None:
            from runner.control import stopping

            stopping.stop(store, run.id)

        await self.assay.open(
            Confirm(
                f"Stop {run.id}, {run.agent} on {run.task}?",
                "What it has left is still scored, but a stopped run counts in no result.",
                lambda: self.in_background(f"Stopping {run.id}", stop),
            )
        )

    def needs_uncounted_run(self) -> str | None:
        run = self.chosen_run()
        if run and run.state == "done" and (run.imported or run.ending_counts):
            return f"{run.id} counts in the results, so it is not tried again. Start a new run."
        return self.needs_finished_run()

    def do_retry(self) -> None:
        run = self._run

        def retry(store: Store, _: Progress) -> Run:
            from runner.control import retrying

            return retrying.retry(store, run.id)

        def tell(attempt: Run) -> None:
            self.assay.say(f"Queued {attempt.id} in place of {run.id}.", "good")

        self.in_background(f"Retrying {run.id}", retry, tell)

    def needs_sandbox(self) -> str | None:
        run = self.chosen_run()
        return f"{run.id} is not at work." if run and run.state != "working" else self.needs_run()

    async def do_shell(self) -> None:
        run = self._run

        def prepare(store: Store, _: Progress) -> list[str]:
            from runner.control.shell import shell_command

            return shell_command(store, run.id)

        await self.assay.open(
            Confirm(
                f"Open a shell in {run.id}?",
                "The run is then marked, for good, as touched by a person. Type exit to come back.",
                lambda: self.in_background(f"Reaching {run.id}", prepare, self._hand_over),
            )
        )

    def _hand_over(self, command: list[str]) -> None:
        """Give the terminal to the command until it ends."""
        with self.assay.suspend():
            status = subprocess.call(command)
        self.assay.say(f"The shell ended with status {status}.")

    def chosen_step(self) -> int | None:
        return None

    async def do_add_flag(self) -> None:
        from app.tui.screens.flagging import flag_form

        await self.assay.open(flag_form(self.assay, self._run, self.chosen_step()))

    def needs_finished_run(self) -> str | None:
        run = self.chosen_run()
        return (
            f"{run.id} is still {run.state}." if run and run.state != "done" else self.needs_run()
        )

    def do_audit(self) -> None:
        run = self._run

        def audit(store: Store, _: Progress) -> str:
            from runner.control.auditing import audit_run

            audit_run(store, run.id)
            return f"Audited {run.id} again. It is {runs.get(store, run.id).verdict}."

        self.in_background(f"Auditing {run.id}", audit, self.assay.say)

    def needs_rubric(self) -> str | None:
        run = self.chosen_run()
        if run and run.kind != "rubric":
            return f"{run.task} has no rubric."
        return self.needs_finished_run()

    async def do_rubric(self) -> None:
        from app.tui.screens.rubric import RubricView

        await self.assay.open(RubricView(self._run))

    def needs_steps_taken(self) -> str | None:
        run = self.chosen_run()
        return f"{run.id} has no steps." if run and not run.step_count else self.needs_run()

    async def do_trajectory(self) -> None:
        from app.tui.screens.trajectory import TrajectoryView

        await self.assay.open(TrajectoryView(self._run))
