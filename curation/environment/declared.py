"""The packages and the Python that a repository says it needs."""

import ast
import configparser
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from curation.environment.code import read_text

_RENAMED = {"pytorch": "torch", "sklearn": "scikit-learn", "opencv": "opencv-python-headless"}
_RENAMED |= {"pil": "pillow", "matplotlib-base": "matplotlib", "tensorflow-gpu": "tensorflow"}
_RENAMED |= {"pyg": "torch-geometric", "pytables": "tables"}
_NOT_FOR_PIP = re.compile(
    r"_.*|lib(?!rosa).*|cuda.*|cudnn|mkl.*|intel-.*|pip|wheel|python(-abi)?|blas|ca-certificates"
    r"|openssl|ncurses|readline|sqlite|tk|xz|zlib|zstd|ld-impl.*|pytorch-(cuda|mutex)|cpuonly|jpeg"
    r"|freetype|bzip2|ffmpeg|pkg-resources"
)
_MAX_INCLUDES = 5


@dataclass
class Declared:
    requirements: dict[str, Requirement] = field(default_factory=dict)
    python: str | None = None
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, line: str) -> None:
        line = re.sub(r"(?:^|\s)#.*|\s--hash\S*|\\$", "", line).strip()
        if not line or (line.startswith("-") and not line.startswith("-e")):
            return
        try:
            requirement = Requirement(re.sub(r" @ file:\S+", "", line))
        except InvalidRequirement:
            self.notes.append(f"Left out {line!r:.80}. If it is needed, add it as NAME @ URL.")
            return
        name: str = canonicalize_name(requirement.name)
        requirement.name = _RENAMED.get(name, name)
        if not _NOT_FOR_PIP.fullmatch(name):
            self.requirements.setdefault(requirement.name, requirement)


def read_declared(repo: Path) -> Declared:
    declared = Declared()
    for pattern, read in _READERS.items():
        if pattern.startswith("*/") and declared.requirements:
            continue  # With requirements at the top, a folder's own belong to another project.
        for file in sorted(repo.glob(pattern)):
            if re.search(r"dev|test|doc(?!ker)|lint", file.name.lower()):
                continue
            before, name = (len(declared.requirements), declared.python), file.relative_to(repo)
            try:
                read(file, declared)
            except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError) as error:
                declared.notes.append(f"{name} could not be read: {error!s:.80}")
            except (yaml.YAMLError, configparser.Error):
                declared.notes.append(f"{name} could not be read: it is not valid.")
            if before != (len(declared.requirements), declared.python):
                declared.files.append(str(name))
    return declared


def _requirements(file: Path, declared: Declared, depth: int = 0) -> None:
    for line in read_text(file).splitlines():
        if included := re.match(r"(?:-r|--requirement)[ =]*(\w[\w/-]*\.\w+)\s*$", line.strip()):
            if depth < _MAX_INCLUDES and included[1] != file.name:
                _requirements(file.parent / included[1], declared, depth + 1)
        elif re.match(r"[\w.-]+=\d", line):
            _conda_package(line, declared)
        else:
            declared.add(line)


def _setup_py(file: Path, declared: Declared) -> None:
    nodes = list(ast.walk(ast.parse(read_text(file))))
    assigned = {
        ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)
    }
    for node in nodes:
        if isinstance(node, ast.keyword) and node.arg == "install_requires":
            value = assigned.get(ast.unparse(node.value), node.value)
            for item in value.elts if isinstance(value, ast.List | ast.Tuple) else ():
                if isinstance(item, ast.Constant):
                    declared.add(str(item.value))


def _setup_cfg(file: Path, declared: Declared) -> None:
    parser = configparser.RawConfigParser()
    parser.read_string(read_text(file))
    for line in parser.get("options", "install_requires", fallback="").splitlines():
        declared.add(line)


def _pyproject(file: Path, declared: Declared) -> None:
    fields = tomllib.loads(read_text(file))
    for line in fields.get("project", {}).get("dependencies", []):
        declared.add(line)
    for name, wanted in fields.get("tool", {}).get("poetry", {}).get("dependencies", {}).items():
        version = re.fullmatch(r"[\^~]?(\d[\d.]*\.\d+)", str(wanted))
        declared.add(f"{name}~={version[1]}" if version else name)


def _conda(file: Path, declared: Declared) -> None:
    for item in (yaml.safe_load(read_text(file)) or {}).get("dependencies") or []:
        if isinstance(item, str):
            _conda_package(item, declared)
        elif isinstance(item, dict):
            for line in item.get("pip") or []:
                declared.add(line)


def _conda_package(item: str, declared: Declared) -> None:
    item = item.rpartition("::")[2].strip()
    match = re.fullmatch(r"([\w.-]+) ?==? ?(\d+(?:\.\d+)*)[^=]*(?:=.*)?", item)
    if match and match[1] == "python":
        declared.python = declared.python or ".".join(match[2].split(".")[:2])
    declared.add(f"{match[1]}=={match[2]}.*" if match else item)


def _dockerfile(file: Path, declared: Declared) -> None:
    text = read_text(file).replace("\\\n", " ")
    if python := re.search(r"(?i)python[:=]? ?(3\.\d+)", text):
        declared.python = declared.python or python[1]
    if image := re.search(r"(?im)^FROM +(?:\S+/)?(pytorch|tensorflow):(\d+\.\d+\.\d+)", text):
        declared.add(f"{image[1]}=={image[2]}")
    for command in re.findall(r"pip3? install ([^&;|\n]*)", text):
        words = re.sub(r"(?:-[rfie]|--[\w-]*(?:url|links)) +\S+", "", command).split()
        for word in words:
            if word != ".":
                declared.add(word.strip("'\""))


_READERS: dict[str, Callable[[Path, Declared], None]] = {
    "[Rr]equirement*.txt": _requirements,
    "requirements/*.txt": _requirements,
    "pyproject.toml": _pyproject,
    "setup.py": _setup_py,
    "setup.cfg": _setup_cfg,
    "env*.y*ml": _conda,
    "conda*.y*ml": _conda,
    "Dockerfile": _dockerfile,
    "docker/Dockerfile": _dockerfile,
    "*/requirements.txt": _requirements,
}
