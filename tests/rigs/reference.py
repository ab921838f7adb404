"""Prints docs/commands.md from the commands' own help. `make reference` runs it."""

import click

from app.cli import assay

HEAD = """\
# Commands

This page is the commands' own help. [json.md](json.md) has their JSON and exit status.

For shell completion, add one line to your shell's start-up file:

| shell | line |
| --- | --- |
| bash | `eval "$(_ASSAY_COMPLETE=bash_source assay)"` |
| zsh | `eval "$(_ASSAY_COMPLETE=zsh_source assay)"` |
| fish | `_ASSAY_COMPLETE=fish_source assay \\| source` |
"""


def every_command(command=assay, name="assay", parent=None):
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield context
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from every_command(command.get_command(context, child), child, context)


def page():
    sections = [HEAD]
    for context in every_command():
        if context.parent is None or not isinstance(context.command, click.Group):
            sections.append(f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n")
    return "\n".join(sections)


if __name__ == "__main__":
    print(page(), end="")
