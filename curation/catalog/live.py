"""The live services: arXiv, and the revival of Papers With Code."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pydantic import Field

from curation.catalog.dump import arxiv_id
from curation.catalog.index import Hit, with_cell
from curation.web import Service
from runner.home import Home
from runner.settings import read_table
from tasks.errors import BadInput, InfrastructureError
from tasks.schema import Section

_ATOM = "{http://www.w3.org/2005/Atom}"
_CODE = re.compile(r"https?://(?:github|gitlab)\.com/[\w-]+/[\w.-]*\w")
_MAX_PAGES = 20
_MAX_PDF = 100 * 2**20


class Services(Section):
    arxiv: str = "https://export.arxiv.org/api"
    papers_with_code: str = "https://paperswithcode.co/api/v1"
    arxiv_pause: float = Field(default=3, ge=0)
    papers_with_code_pause: float = Field(default=1, ge=0)


@dataclass(frozen=True)
class Preprint:
    title: str
    pdf: str
    repo: str
    """A repository that its abstract or comment names."""


class Arxiv:
    def __init__(self, home: Home) -> None:
        settings = read_table(home.settings, "services", Services)
        base = os.environ.get("ASSAY_ARXIV_URL") or settings.arxiv
        self.service = Service(base, settings.arxiv_pause, home.cache)

    def look_up(self, paper: str) -> Preprint:
        for _ in range(3):
            status, body = self.service.get("/query", {"id_list": paper, "max_results": 1})
            feed = _feed(status, body)
            entry = feed.find(f"{_ATOM}entry")
            if entry is not None and status == 200:
                return _preprint(entry)
            # A page can come back empty although the total says that it has an entry.
            if status == 400 or feed.findtext("{*}totalResults", "0") == "0":
                raise BadInput(f"arXiv has no paper {paper}. Check the id.")
        raise InfrastructureError(f"arXiv kept sending an empty page for {paper}. Try again later.")

    def download(self, preprint: Preprint, file: Path) -> None:
        self.service.download(preprint.pdf, file, _MAX_PDF)


def _feed(status: int, body: bytes) -> ElementTree.Element:
    try:
        # A feed declares no entities, and a document that does could expand without end.
        if status in (200, 400) and b"<!ENTITY" not in body:
            feed = ElementTree.fromstring(body)
            if feed.tag == f"{_ATOM}feed":
                return feed
    except ElementTree.ParseError:
        pass
    raise InfrastructureError(f"arXiv answered {status} with no feed. Try again later.")


def _preprint(entry: ElementTree.Element) -> Preprint:
    links = entry.findall(f"{_ATOM}link[@title='pdf']")
    code = _CODE.search(f"{entry.findtext('{*}comment', '')} {entry.findtext('{*}summary', '')}")
    return Preprint(
        title=" ".join(entry.findtext(f"{_ATOM}title", "").split()),
        pdf=links[0].get("href", "") if links else "",
        repo=code[0] if code else "",
    )


class PapersWithCode:
    def __init__(self, home: Home) -> None:
        settings = read_table(home.settings, "services", Services)
        base = os.environ.get("ASSAY_PAPERS_WITH_CODE_URL") or settings.papers_with_code
        self.service = Service(base, settings.papers_with_code_pause, home.cache)

    def search(self, text: str, limit: int) -> list[Hit]:
        """Papers for words, and a paper's results for its arXiv id."""
        if arxiv := arxiv_id(text):
            return self.about(arxiv)[:limit]
        papers = self._listing("/papers/search", q=text, mode="keyword")
        return [_paper(paper) for paper in islice(papers, limit)]

    def about(self, arxiv: str) -> list[Hit]:
        paper = self._get(f"/papers/arxiv/{arxiv}", include_resources="true")
        if not paper:
            return []
        base, hits = _paper(paper), []
        tables: dict[tuple[object, object], tuple[str, dict[str, str]]] = {}
        for row in self._listing("/evaluations/", paper_id=str(paper.get("id"))):
            key = str(row.get("dataset_id")), str(row.get("task_id"))
            if key not in tables:
                tables[key] = self._table(row, *key)
            dataset, directions = tables[key]
            known = {"dataset": dataset, "method": str(row.get("model_name") or "")}
            hit = base.model_copy(update=known | {"repo": base.repo or row.get("code_url")})
            for metric, cell in _fields(row.get("metrics")).items():
                hits.append(with_cell(hit, base.row, metric, str(cell)))
                if way := directions.get(metric):
                    hits[-1].direction = "min" if way == "lower_is_better" else "max"
        return hits or [base]

    def _table(self, row: dict[str, Any], dataset: str, task: str) -> tuple[str, dict[str, str]]:
        """The data set's name, and the direction of each of its metrics."""
        name = row.get("dataset_name") or self._get(f"/datasets/{dataset}").get("name") or ""
        metrics = self._listing(f"/datasets/{dataset}/tasks/{task}/metrics")
        return str(name), {str(item.get("name")): item.get("direction", "") for item in metrics}

    def _listing(self, path: str, **query: str | int) -> Iterator[dict[str, Any]]:
        page = 1
        for _ in range(_MAX_PAGES):
            reply = self._get(path, **query, page=page, page_size=100)
            yield from _records(reply.get("results"))
            if not isinstance(reply.get("next_page"), int) or reply["next_page"] <= page:
                return
            page = reply["next_page"]

    def _get(self, path: str, **query: str | int) -> dict[str, Any]:
        status, body = self.service.get(path, query)
        if status == 404 or (status in (200, 204) and not body.strip()):
            return {}
        try:
            if status == 200:
                reply = json.loads(body)
                return {"results": reply} if isinstance(reply, list) else _fields(reply)
        except (ValueError, RecursionError):
            pass
        raise InfrastructureError(
            f"Papers With Code answered {status} with no usable JSON. Try again later."
        )


def _fields(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _paper(paper: dict[str, Any]) -> Hit:
    repos = sorted(_records(paper.get("repositories")), key=lambda r: not r.get("is_official"))
    arxiv = arxiv_id(str(paper.get("arxiv_id") or ""))
    repo = str(repos[0].get("url") or "") if repos else ""
    return Hit(
        row=arxiv or repo,
        paper=str(paper.get("title") or ""),
        repo=repo or None,
        arxiv=arxiv or None,
    )
