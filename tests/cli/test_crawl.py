import json

from click.testing import CliRunner

from kbbench.bench.dataset import Dataset
from kbbench.cli import main
from tests.support.site import page, serve_site


def crawl(*arguments):
    return CliRunner().invoke(main, ["crawl", *map(str, arguments), "--delay", "0", "--json"])


def test_a_crawl_is_frozen_into_a_data_set(tmp_path):
    pages = {"/": page("Home", "a/b", "a-b", "barred"), "/a/b": page("1"), "/a-b": page("2"), "/barred": (403, {}, "")}
    with serve_site(pages) as site:
        result = crawl(site.url, tmp_path / "set", "--access", "staff")
        again = crawl(site.url, tmp_path / "set")
    assert result.exit_code == 1
    assert list(json.loads(result.stdout)["failures"]) == [f"{site.url}/barred"]
    assert (again.exit_code, "not empty" in again.stderr) == (2, True)
    (source,) = Dataset.load(tmp_path / "set", unfinished=True).sources
    assert {entry.id: (entry.read().decode(), entry.access) for entry in source.scan({})} == {
        site.url + path: (pages[path], ("staff",)) for path in ("/", "/a/b", "/a-b")
    }


def test_a_failed_crawl_leaves_nothing(tmp_path):
    with serve_site({}) as site:
        result = crawl(site.url, tmp_path / "set")
    assert (result.exit_code, "404" in result.stderr, list(tmp_path.iterdir())) == (2, True, [])
