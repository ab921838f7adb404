import shlex
from collections.abc import Iterable, Sequence

from app.tui.frame.dialogs import Field
from app.tui.widgets.line import Line
from app.tui.widgets.table import Column
from app.tui.wizard.page import Page, Values, Work, warnings
from curation.environment.assets import add_asset
from curation.environment.pins import name_of
from curation.environment.routes import Route
from curation.steps import environment
from tasks.errors import BadInput

Way = tuple[str, Route]
_NAMES = {"today": "today's libraries", "older": "an older Python"}


class EnvironmentPage(Page[Way]):
    SCOPES = ("environment_step",)
    STEP, TITLE, QUESTION = "environment", "Environment", "What does the code need to run?"
    EMPTY = ""
    COLUMNS = (
        Column[Way]("ROUTE", lambda way: way[0]),
        Column[Way]("PYTHON", lambda way: way[1].python or "today's"),
        Column[Way]("PACKAGES", lambda way: " ".join(way[1].pip) or "none", stretch=True),
    )
    _notes: Sequence[str] = ()

    def load(self) -> Sequence[Way]:
        found = environment.inferred(self.draft)
        self._notes = found.notes
        ways = [(f"{_NAMES[found.advised]}, advised", found.routes[found.advised])]
        ways += [(_NAMES[name], way) for name, way in found.routes.items() if name != found.advised]
        if self.draft.config().get("environment"):
            ways.insert(0, ("as it is now", environment.plan(self.draft)))
        return ways

    def describe(self, row: Way | None) -> Iterable[Line]:
        yield from self.details.get("mended", [])
        yield from warnings([*self.details.get("problems", []), *self._notes])
        if row is not None:
            yield [(f"{row[0]}: ", "dim"), " ".join(row[1].pip) or "no packages"]

    async def do_build(self) -> None:
        assert self.chosen is not None
        route = self.chosen[1]
        packages = " ".join(shlex.quote(line) if " " in line else line for line in route.pip)
        fields = [
            Field("add", "Add or repin", hint="Such as numpy<2 tqdm"),
            Field("packages", "Packages", packages),
            Field("python", "Python", route.python or "", "Today's"),
        ]
        await self.ask("Build the environment", fields, self._plan)

    def _plan(self, values: Values) -> Work:
        try:
            lines = shlex.split(f"{values['packages']} {values['add']}")
        except ValueError:
            raise BadInput("A quote in the packages is not closed.") from None
        route = Route(values["python"] or None, list({name_of(it): it for it in lines}.values()))
        return lambda _, log: environment.build(self.draft, route, log)

    def do_mend(self) -> None:
        self.view.work(
            "Mend the code",
            lambda _, log: environment.build(
                self.draft, environment.plan(self.draft), log, mend=True
            ),
        )

    async def do_try_command(self) -> None:
        def plan(values: Values) -> Work:
            return lambda _, log: environment.try_command(self.draft, values["command"], log)

        fields = [Field("command", "Command", self.typed.get("command", ""), "python train.py")]
        await self.ask("Try a command", fields, plan, "It runs on a copy of the repository.")

    async def do_add_asset(self) -> None:
        def plan(values: Values) -> Work:
            name = values["name"]
            return lambda *_: f"{name} is pinned to {add_asset(self.draft, name, values['from'])}."

        fields = [
            Field("name", "Name", hint="Runs find it at /workspace/assets/NAME"),
            Field("from", "From", hint="A web address, a file or a folder"),
        ]
        await self.ask("Add pretrained weights", fields, plan)
