import json

import pytest

from curation.catalog import index
from curation.draft import Draft
from curation.steps import baseline, claim, source
from tasks.errors import BadInput
from tests.rigs.pdfs import columns, write_pdf
from tests.rigs.repos import MIT, commit, git, quiet, write_files
from tests.rigs.web import Site

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:abc\nsize 12\n"
TABLE = ["Table 1: Accuracy.", *columns(["Method", "Cora"], ["Ours", "85.3"], ["GCN", "81.5"])]


def names(draft):
    return sorted(str(path.relative_to(draft.repo)) for path in draft.repo.rglob("*"))


@pytest.mark.parametrize("address", ["{}", "file://{}"])
def test_the_agents_copy_has_the_pinned_commit_and_no_history(home, tmp_path, address):
    first = commit(tmp_path / "leaves", {"a.py": "1", "LICENSE": MIT})
    commit(tmp_path / "leaves", {"answer.py": "2"})
    draft = source.start(home, address.format(tmp_path / "leaves"), quiet, commit=first[:8])
    assert names(draft) == ["LICENSE", "a.py"]
    assert draft.step("source").details.items() >= {"commit": first, "licence": "MIT"}.items()


def test_what_is_missing_is_named(home, tmp_path):
    repo = write_files(tmp_path / "leaves", {"weights.pt": POINTER})
    (repo / "out").symlink_to(tmp_path)
    (repo / "in").symlink_to("weights.pt")
    head = commit(repo, {})
    git(repo, "update-index", "--add", "--cacheinfo", f"160000,{head},vendor/lib")
    git(repo, "commit", "-qm", "Add a submodule")
    draft = source.start(home, f"file://{repo}", quiet)
    said = "\n".join(source.warnings(draft))
    for words in ("no licence", "missing: vendor/lib", "are here: weights.pt", "repository: out"):
        assert words in said
    assert names(draft) == ["in", "weights.pt"]


def test_a_folder_comes_as_it_lies_and_its_edits_count_as_repairs(home, tmp_path):
    commit(tmp_path / "leaves", {"a.py": "one\n"})
    git(tmp_path / "leaves", "remote", "add", "origin", "https://me:secret@x.test/leaves")
    write_files(tmp_path / "leaves", {"a.py": "two\n", "rows.csv": "x", "env/pyvenv.cfg": ""})
    draft = source.start(home, str(tmp_path / "leaves"), quiet)
    assert names(draft) == ["a.py", "rows.csv"]
    assert "-one\n+two\n" in baseline.repairs(draft).patch
    assert draft.step("source").details["url"] == "https://x.test/leaves"


@pytest.mark.parametrize(("newer", "after"), [("b.py", "mended"), ("a.py", "newer")])
def test_repairs_move_to_another_commit_or_are_kept_aside(home, tmp_path, newer, after):
    commit(tmp_path / "leaves", {"a.py": "one", "labels.csv": "1"})
    draft = source.start(home, str(tmp_path / "leaves"), quiet)
    (draft.repo / "a.py").write_text("mended")
    (draft.repo / "labels.csv").unlink()
    commit(tmp_path / "leaves", {newer: "newer"})
    source.add(draft, str(tmp_path / "leaves"), quiet)
    assert (draft.repo / "a.py").read_text() == after
    assert (draft.repo / "labels.csv").exists() == (after == "newer")
    assert [file.read_text() for file in draft.work.glob("repo-before-*/a.py")] == ["mended"]


@pytest.mark.parametrize(
    ("given", "more", "message"),
    [
        ("{}/nowhere", {}, "is not a git address"),
        ("--upload-pack=x", {}, "is not a git address"),
        ("", {}, "is not a git address"),
        ("x" * 5000, {}, "is not a git address"),
        ("file://{}/nowhere", {}, "could not be cloned"),
        ("{}/leaves", {"commit": "abc123"}, "has no commit abc123"),
        ("{}/leaves", {"commit": "--all"}, "is not a commit"),
        ("{}/leaves/a.py", {}, "is not a PDF"),
        ("{}/leaves/a.zip", {}, "Unpack a repository first"),
        ("catalog:7", {}, "has no row"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_source_leaves_no_draft(home, tmp_path, given, more, message):
    commit(tmp_path / "leaves", {"a.py": "1", "a.zip": "PK"})
    with pytest.raises(BadInput, match=message):
        source.start(home, given.format(tmp_path), quiet, **more)
    assert list(home.drafts.glob("*")) == []


def test_a_paper_alone_says_what_it_lacks(home, tmp_path):
    file = write_pdf(tmp_path / "Leaves.pdf", [*TABLE, "Code: https://github.com/x/leaves."])
    draft = source.start(home, str(file), quiet)
    assert draft.next_step() == "source"
    assert "import https://github.com/x/leaves --into leaves" in draft.step("source").why
    assert claim.offers(draft)[0].value == 85.3


@pytest.mark.parametrize("given", ["arXiv:1902.07153v2", "catalog:1.1"])
def test_an_arxiv_id_or_a_row_brings_the_paper_and_its_code(home, tmp_path, monkeypatch, given):
    commit(tmp_path / "leaves", {"a.py": "1"})
    with Site(home) as site:
        # git finds the web address in a folder of this test.
        monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
        monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.file://{tmp_path}.insteadOf")
        monkeypatch.setenv("GIT_CONFIG_VALUE_0", site.url)
        row = {"model_name": "Ours", "metrics": {"Accuracy": "0.853"}}
        row |= {
            "paper_url": "arxiv.org/abs/1902.07153",
            "code_links": [{"url": f"{site.url}/leaves"}],
        }
        tables = [{"datasets": [{"dataset": "Cora", "sota": {"rows": [row]}}]}]
        index.load(home, write_files(tmp_path, {"t.json": json.dumps(tables)}) / "t.json")
        site.routes["/api/query"] = [site.feed("1902.07153")]
        site.routes["/pdf/1902.07153v2"] = [write_pdf(tmp_path / "p.pdf", TABLE).read_bytes()]
        draft = source.start(home, given, quiet, name="leaves")
    assert Draft.all(home) == [draft] and names(draft) == ["a.py"]
    offers = claim.offers(draft)
    other = "paper" if given.startswith("catalog") else "catalog"
    assert claim.cross_check(offers[0], offers) == [f"The {other} agrees."]
