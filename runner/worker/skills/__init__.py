"""Skills: folders with a SKILL.md. Those beside this file ship with assay."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from tasks.errors import BadInput, explain
from tasks.schema import Duration
from tasks.units import show_size

SHIPPED = Path(__file__).parent
INSIDE = "/workspace/skills"
TEXT_LIMIT = 64 * 2**10
FOLDER_LIMIT = 20 * 2**20
FILE_LIMIT = 2_000
_HEAD_LIMIT = 4_000
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)


class _Head(BaseModel):
    """Other fields are left alone, so skills written for other programs load as they are."""

    description: str = ""
    every: Duration | None = None


@dataclass(frozen=True)
class Skill:
    name: str
    folder: Path
    description: str
    text: str
    every: float | None
    """Seconds between deliveries. With None, it is part of the agent's first prompt."""


def read_skill(folder: Path) -> Skill:
    file = folder / "SKILL.md"
    if not file.is_file():
        raise BadInput(f"{folder} has no SKILL.md. A skill is a folder with that file.")
    if file.stat().st_size > TEXT_LIMIT:
        raise BadInput(f"{file} is over {show_size(TEXT_LIMIT)}. Move detail to files beside it.")
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not UTF-8. Save it again as UTF-8.") from None
    front = _FRONT_MATTER.match(text)
    head = _read_head(file, front[1]) if front else _Head()
    body = text[front.end() if front else 0 :].strip()
    if not body:
        raise BadInput(f"{file} has no instructions. Write them below its front matter.")
    return Skill(folder.name, folder, head.description.strip(), body, head.every)


def _read_head(file: Path, text: str) -> _Head:
    import yaml

    if len(text) > _HEAD_LIMIT:
        raise BadInput(f"{file}: the front matter is over {_HEAD_LIMIT:,} characters. Shorten it.")
    try:
        fields = yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise BadInput(f"{file}: the front matter is not YAML. Mend it. {error}") from None
    if not isinstance(fields, dict):
        raise BadInput(f"{file}: write the front matter as lines like `description: ...`.")
    try:
        # Only plain text: YAML's aliases can make a short list too vast to print.
        plain = {name: value if isinstance(value, str) else [] for name, value in fields.items()}
        return _Head.model_validate(plain)
    except ValidationError as error:
        raise explain(file, error) from None


def skill_folders(*libraries: Path) -> dict[str, Path]:
    """By name. One in a later library takes the place of one in an earlier."""
    files = (file for library in libraries for file in sorted(library.glob("*/SKILL.md")))
    return {file.parent.name: file.parent for file in files}


def list_skills(library: Path) -> list[Skill]:
    return [read_skill(folder) for folder in skill_folders(SHIPPED, library).values()]


def find_skill(name: str, library: Path) -> Skill:
    """`name` is that of a shipped skill or of one in the user's library, or a folder's path."""
    if os.sep in name:
        return read_skill(Path(name).expanduser().resolve())
    known = skill_folders(SHIPPED, library)
    if name not in known:
        raise BadInput(
            f"There is no skill {name!r}. Choose from {', '.join(known)}, give a folder's path "
            f"(./{name}), or write {library / name / 'SKILL.md'}."
        )
    return read_skill(known[name])


def check_size(skill: Skill) -> None:
    size = count = 0
    for parent, folders, names in os.walk(skill.folder):
        count += len(folders) + len(names)
        size += sum(Path(parent, name).lstat().st_size for name in names)
        if size > FOLDER_LIMIT or count > FILE_LIMIT:
            limits = f"{show_size(FOLDER_LIMIT)} or {FILE_LIMIT:,} files"
            raise BadInput(f"The skill {skill.folder} is over {limits}. Make it smaller.")


def copy_skill(skill: Skill, library: Path) -> None:
    """Links stay links, so that a skill cannot bring the rest of the host into a sandbox."""
    target = library / skill.name
    shutil.copytree(skill.folder, target, symlinks=True, ignore=shutil.ignore_patterns("SKILL.md"))
    target.chmod(0o755)
    shutil.copyfile(skill.folder / "SKILL.md", target / "SKILL.md")
