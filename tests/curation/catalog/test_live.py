import pytest

from curation import web
from curation.catalog.live import Arxiv, PapersWithCode
from tasks.errors import BadInput, InfrastructureError
from tests.rigs.web import FEED, Site, page


@pytest.fixture
def site(home):
    with Site(home) as site:
        yield site


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(web.time, "sleep", waits.append)
    return waits


def test_arxiv_is_asked_again_after_an_error_and_an_empty_page(home, site):
    feed = site.feed("1902.07153", comment="Code at https://github.com/x/leaves.")
    site.routes["/api/query"] = [(503, ""), FEED.format(total=1, entries=""), feed]
    preprint = Arxiv(home).look_up("1902.07153")
    assert (preprint.title, preprint.repo) == ("A Study of Leaves", "https://github.com/x/leaves")
    assert preprint.pdf.endswith("/pdf/1902.07153v2")


@pytest.mark.parametrize(
    "reply",
    [
        FEED.format(total=0, entries=""),
        (400, FEED.format(total=1, entries="<entry><title>Error</title></entry>")),
    ],
)
def test_an_unknown_or_malformed_id_is_not_a_paper(home, site, reply):
    site.routes["/api/query"] = [reply]
    with pytest.raises(BadInput, match="has no paper"):
        Arxiv(home).look_up("1902.00000")


@pytest.mark.parametrize(
    "reply", [(500, ""), "<html>", "<html/>", FEED.format(total=1, entries="")]
)
def test_a_broken_service_is_an_infrastructure_failure(home, site, reply):
    site.routes["/api/query"] = [reply]
    with pytest.raises(InfrastructureError):
        Arxiv(home).look_up("1902.07153")


def test_search_pages_and_obeys_the_rate_limit(home, site, waits):
    site.routes["/api/v1/papers/search"] = [
        page([{"id": "1", "title": "One", "arxiv_id": "1902.07153"}], next_page=2),
        (429, {"detail": "slow down"}, {"Retry-After": "2"}),
        page([{"id": "2", "title": "Two", "arxiv_id": None}]),
    ]
    assert [hit.paper for hit in PapersWithCode(home).search("leaves", 50)] == ["One", "Two"]
    asked = site.requests[-1][1]
    assert asked == {"q": "leaves", "mode": "keyword", "page": "2", "page_size": "100"}
    assert max(waits) == 2


def test_requests_are_spaced_out_across_commands(home, site, waits):
    for _ in range(2):
        web.Service(site.url, 300, home.cache).get("/")
    assert waits[0] == 0 and 0 < waits[1] <= 300


def test_a_papers_results_come_with_the_services_direction(home, site):
    repos = [{"url": "https://x.test/fork"}, {"url": "https://x.test/own", "is_official": True}]
    row = {"dataset_id": "5", "task_id": "9", "model_name": "Leafy", "metrics": {"Gap": "1.5%"}}
    site.routes |= {
        "/api/v1/papers/arxiv/1902.07153": [{"id": "1", "title": "One", "repositories": repos}],
        "/api/v1/evaluations/": [page([row])],
        "/api/v1/datasets/5": [{"name": "Cora"}],
        "/api/v1/datasets/5/tasks/9/metrics": [
            page([{"name": "Gap", "direction": "lower_is_better"}])
        ],
    }
    (hit,) = PapersWithCode(home).about("1902.07153")
    assert (hit.repo, hit.dataset, hit.value, hit.direction) == (
        repos[1]["url"],
        "Cora",
        1.5,
        "min",
    )
    assert PapersWithCode(home).about("1902.00000") == []


def test_a_download_past_its_limit_leaves_no_file(home, site, tmp_path):
    site.routes["/big"] = [b"x" * 2000]
    with pytest.raises(BadInput, match="over the limit"):
        web.Service(site.url, 0, home.cache).download(f"{site.url}/big", tmp_path / "big", 1000)
    assert list(tmp_path.iterdir()) == []
