"""A group of commands that are the modules of one package."""

import importlib
import pkgutil

import click


class FolderGroup(click.Group):
    """The command `a-b` is the object `command` in the module `a_b`, or `a_b_` for a keyword."""

    def __init__(self, package: str, summary: str) -> None:
        super().__init__(package.rpartition(".")[2], help=summary)
        self._package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._modules().get(cmd_name)
        if module is None:
            return None
        command: click.Command = importlib.import_module(f"{self._package}.{module}").command
        return command

    def _modules(self) -> dict[str, str]:
        found = pkgutil.iter_modules(importlib.import_module(self._package).__path__)
        names = [module.name for module in found if not module.name.startswith("_")]
        return {name.rstrip("_").replace("_", "-"): name for name in names}
