"""Step 1: the repository at one commit, and the paper."""

import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from curation.catalog import index
from curation.catalog.dump import arxiv_id
from curation.draft import Draft, Log
from curation.paper.readme import read_readme
from curation.source.checkout import check_out, is_address, without_credentials
from curation.source.licence import find_licence, licence_warning
from curation.source.repairs import apply_repairs, find_repairs
from runner.files import remove_tree
from runner.home import Home
from tasks.errors import AssayError, BadInput

_CODE_LINK = re.compile(r"(?:github|gitlab)\.com/[\w-]+/[\w.-]*\w")
_ARXIV_LINK = re.compile(r"arxiv\.org/(?:abs|pdf)/(\d{4}\.\d{4,5})")


def start(
    home: Home,
    source: str,
    log: Log,
    *,
    name: str | None = None,
    commit: str | None = None,
    paper: str | None = None,
    domain: str | None = None,
) -> Draft:
    """A new draft. If the source cannot be used, none is left."""
    draft = Draft.create(home, name or suggest_name(home, source))
    try:
        add(draft, source, log, commit=commit, paper=paper, domain=domain)
    except BaseException:
        draft.discard()
        raise
    return draft


def suggest_name(home: Home, source: str) -> str:
    if source.startswith("catalog:"):
        hit = index.get(home, source)
        stem = f"{hit.method or hit.paper} {hit.dataset or ''}"
    elif _existing(source) is None:
        stem = re.split(r"[/:]", source.rstrip("/"))[-1]
    else:
        stem = Path(source).resolve().name
    return slug(re.sub(r"(?i)\.(git|pdf)$", "", stem))


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:64].strip("-") or "task"


def add(
    draft: Draft,
    source: str,
    log: Log,
    *,
    commit: str | None = None,
    paper: str | None = None,
    domain: str | None = None,
) -> None:
    """Give the draft a repository, a paper or both. Each replaces the one that it had."""
    facts: dict[str, Any] = {"notes": []}
    try:
        _add_one(draft, source.strip(), commit, facts, log)
        if paper:
            _add_one(draft, paper.strip(), commit, facts, log)
    finally:
        if len(facts) > 1:
            record(draft, facts)
    if domain:
        draft.configure(domain=domain)


def _add_one(
    draft: Draft, source: str, commit: str | None, facts: dict[str, Any], log: Log
) -> None:
    path = _existing(source)
    if source.startswith("catalog:"):
        hit = index.get(draft.home, source)
        facts |= {"row": hit.row, "title": hit.paper}
        if hit.arxiv and not (draft.folder / "paper.pdf").exists():
            _try(facts, lambda: _add_preprint(draft, hit.arxiv or "", facts, log))
        _follow_link(draft, hit.repo or "", commit, facts, log)
    elif arxiv := arxiv_id(source) if path is None else "":
        named = _add_preprint(draft, arxiv, facts, log)
        if not draft.repo.exists():
            _follow_link(draft, _code_of(draft.home, arxiv, named, facts), commit, facts, log)
    elif source.startswith("http") and source.lower().endswith(".pdf"):
        from curation.paper.pdf import MAX_BYTES
        from curation.web import Service

        Service(source, 1, draft.home.cache).download(source, draft.work / "paper.pdf", MAX_BYTES)
        _add_pdf(draft, draft.work / "paper.pdf", facts)
    elif is_address(source):
        _add_repository(draft, source, commit, facts, log)
    elif path and (path / "task.toml").is_file():
        raise BadInput(f"{path} is a task folder already. Use `assay task add`.")
    elif path and path.is_dir():
        _add_repository(draft, str(path), commit, facts, log)
    elif path and path.suffix.lower() in (".zip", ".tar", ".gz", ".tgz"):
        raise BadInput(
            f"{path} cannot start a draft. Unpack a repository first. `assay task import` reads "
            "only the archives that `assay task export` writes."
        )
    elif path:
        _add_pdf(draft, path, facts)
    else:
        raise BadInput(
            f"{without_credentials(source)!r:.200} is not a git address, a folder, a PDF, "
            "an arXiv id or a row of the catalog. Check the spelling."
        )


def _existing(source: str) -> Path | None:
    with suppress(OSError, ValueError, RuntimeError):
        if source and (path := Path(source).expanduser()).exists():
            return path
    return None


def _try(facts: dict[str, Any], action: Callable[[], object]) -> None:
    """For what the maintainer did not name: if it cannot be had, the draft only lacks it."""
    try:
        action()
    except AssayError as error:
        facts["notes"].append(str(error))


def _follow_link(
    draft: Draft, url: str, commit: str | None, facts: dict[str, Any], log: Log
) -> None:
    """Outside data may name a web address to clone, but never a folder of this machine."""
    if url.startswith(("https://", "http://")):
        facts["code_link"] = url
        root = re.sub(r"^(https?://[^/]+/[^/]+/[^/]+)/(?:tree|blob)/.*", r"\1", url)
        _try(facts, lambda: _add_repository(draft, root, commit, facts, log))


def _code_of(home: Home, arxiv: str, named: str, facts: dict[str, Any]) -> str:
    from curation.catalog.live import PapersWithCode

    links = [named, *(hit.repo for hit in index.about(home, arxiv=arxiv))]
    if not any(links):
        _try(facts, lambda: links.extend(hit.repo for hit in PapersWithCode(home).about(arxiv)))
    return next(filter(None, links), "")


def _add_preprint(draft: Draft, arxiv: str, facts: dict[str, Any], log: Log) -> str:
    """Returns the repository that it names."""
    from curation.catalog.live import Arxiv

    log(f"Asking arXiv for {arxiv}")
    service = Arxiv(draft.home)
    preprint = service.look_up(arxiv)
    service.download(preprint, draft.work / "paper.pdf")
    _add_pdf(draft, draft.work / "paper.pdf", facts)
    facts |= {"arxiv": arxiv, "title": preprint.title}
    return preprint.repo


def _add_pdf(draft: Draft, file: Path, facts: dict[str, Any]) -> None:
    from curation.paper.pdf import read_paper

    paper = read_paper(file)
    if file.resolve() != draft.folder / "paper.pdf":
        shutil.copyfile(file, draft.folder / "paper.pdf")
    facts["title"] = paper.title
    if link := _CODE_LINK.search("\n".join(paper.pages)):
        facts.setdefault("code_link", f"https://{link[0]}")


def _add_repository(
    draft: Draft, source: str, commit: str | None, facts: dict[str, Any], log: Log
) -> None:
    log(f"Copying {without_credentials(source)}")
    with tempfile.TemporaryDirectory(dir=draft.work) as scratch:
        pinned, working = Path(scratch, "pinned"), Path(scratch, "repo")
        checkout = check_out(source, commit, pinned, working)
        if draft.repo.exists():
            kept = Path(tempfile.mkdtemp(prefix="repo-before-", dir=draft.work))
            if not apply_repairs(find_repairs(draft.pinned, draft.repo), working):
                facts["notes"].append(f"Your repairs do not fit this commit. They are in {kept}.")
            draft.repo.replace(kept)
        remove_tree(draft.pinned)
        pinned.replace(draft.pinned)
        working.replace(draft.repo)
    facts |= asdict(checkout) | {"licence": find_licence(draft.repo)}
    if link := _ARXIV_LINK.search(read_readme(draft.repo)):
        facts["paper_link"] = link[1]
    own_names = {"paper", slug(Path(checkout.url).stem), draft.name}
    papers = [file for file in sorted(draft.repo.rglob("*.pdf")) if slug(file.stem) in own_names]
    if papers and not (draft.folder / "paper.pdf").exists():
        _try(facts, lambda: _add_pdf(draft, papers[0], facts))


def record(draft: Draft, facts: dict[str, Any]) -> None:
    known = draft.step("source").details | facts
    if draft.repo.exists():
        at = f"at {known['commit'][:7]}" if known.get("commit") else "with no commit to pin"
        draft.finish("source", f"{known['url']} {at}, licence {known['licence']}", facts)
        return
    link = known.get("code_link", "URL_OR_FOLDER")
    why = f"It has no repository. Add one with `assay task import {link} --into {draft.name}`."
    draft.finish("source", known.get("title", ""), facts, status="open", why=why)


def warnings(draft: Draft) -> list[str]:
    facts = draft.step("source").details
    found = [*facts.get("notes", []), *cautions(draft)]
    if not (draft.folder / "paper.pdf").exists():
        link = facts.get("arxiv") or facts.get("paper_link", "FILE.pdf")
        found.append(f"It has no paper. `assay task import {link} --into {draft.name}` adds one.")
    return found


def cautions(draft: Draft) -> list[str]:
    """What a reader of the sealed task should know too."""
    facts = draft.step("source").details
    found = [licence_warning(facts.get("licence", ""))]
    for key, what in (
        ("submodules", "Submodules are missing"),
        ("lfs_pointers", "Git LFS files are missing, and only their pointers are here"),
        ("left_out", "Files are missing, or were links that led out of the repository"),
    ):
        if names := facts.get(key):
            more = f" and {len(names) - 5} more" if len(names) > 5 else ""
            found.append(f"{what}: {', '.join(names[:5])}{more}. Copy in those that it needs.")
    return list(filter(None, found))
