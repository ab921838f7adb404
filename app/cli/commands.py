"""Every top-level command, with its line in `assay --help`.

The command `a-b` is the object `command` in the module `app.cli.a_b`.
"""

COMMANDS: dict[str, str] = {}
