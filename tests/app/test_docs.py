"""The docs stay true: their links lead somewhere, and their commands exist and run."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from runner.control.campaigns.file import read
from tests.rigs import reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = {context.command_path: context.command for context in reference.every_command()}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def test_the_reference_is_current():
    """In a fresh process, since click remembers how each command's help was first asked for."""
    page = subprocess.check_output([sys.executable, "-m", reference.__name__], cwd=ROOT, text=True)
    assert (ROOT / "docs" / "commands.md").read_text() == page, "run `make reference`"


def test_every_command_has_help_and_json():
    leaves = {name: c for name, c in COMMANDS.items() if not isinstance(c, click.Group)}
    assert [name for name, command in COMMANDS.items() if not command.help] == []
    without_json = [n for n, c in leaves.items() if not any("--json" in p.opts for p in c.params)]
    assert without_json == ["assay runs shell"]


def test_the_readme_lists_every_page():
    text = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_and_options_that_a_page_shows_exist(page):
    shown = re.findall(r"`(assay [^`]*)`", page.read_text())
    for block in blocks(page, "sh"):
        shown += re.findall(r"^(?:\w+=\S+ )*(assay .*)", block.replace("\\\n", " "), re.MULTILINE)
    for line in shown:
        words = shlex.split(line, comments=True)
        name = max((n for n in COMMANDS if words[: len(n.split())] == n.split()), key=len)
        command, rest = COMMANDS[name], words[len(name.split()) :]
        assert not (isinstance(command, click.Group) and rest and rest[0].isalpha()), line
        known = {"--help", *(o for p in command.params for o in (*p.opts, *p.secondary_opts))}
        assert {word.partition("=")[0] for word in rest if word.startswith("--")} <= known, line


def test_the_example_campaigns_are_valid(tmp_path):
    examples = blocks(ROOT / "docs" / "campaigns.md", "toml")
    assert examples
    for example in examples:
        (tmp_path / "example.toml").write_text(example)
        assert read(tmp_path / "example.toml")[0].tasks


@pytest.mark.parametrize("name", ["operators.md", "reviewers.md"])
def test_a_users_page_runs_from_top_to_bottom(name, tmp_path):
    page, folder = ROOT / "docs" / name, tmp_path / "work"
    folder.mkdir()
    for example in blocks(page, "toml"):
        (folder / "study.toml").write_text(example)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-exc", "".join(blocks(page, "sh"))],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
