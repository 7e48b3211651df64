import pytest

from kbbench.errors import SourceError
from kbbench.sources.resolve import as_source

s3fs = pytest.importorskip("s3fs", reason="needs the s3 extra")


@pytest.fixture(scope="module")
def s3():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        patch.setenv("AWS_ACCESS_KEY_ID", "testing")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        store = s3fs.S3FileSystem(skip_instance_cache=True)
        store.mkdir("shelf")
        yield store
    server.stop()


def scan(url):
    return {entry.id: entry for entry in as_source(url).scan({})}


def test_objects_are_listed_and_their_edits_seen(s3):
    s3.pipe({f"shelf/{name}": b"one" for name in ("docs/a b.md", "docs/x/b.txt", "docs/.c.md", "docs-old/d.md")})
    s3.call_s3("put_object", Bucket="shelf", Key="docs/x/")
    before = scan("s3://shelf/docs/")
    assert set(before) == {"a b.md", "x/b.txt"}
    assert (before["a b.md"].uri, before["a b.md"].read()) == ("s3://shelf/docs/a b.md", b"one")
    assert "hunter2" not in repr(before) + as_source("s3://shelf/docs").model_dump_json()
    s3.pipe("shelf/docs/a b.md", b"two")
    after = scan("s3://shelf/docs")
    assert after["a b.md"].stamp != before["a b.md"].stamp
    assert after["x/b.txt"].stamp == before["x/b.txt"].stamp != ""
    assert list(scan("s3://shelf/docs/x/b.txt")) == ["b.txt"]
    assert "docs-old/d.md" in scan("s3://shelf")
    s3.rm_file("shelf/docs/x/b.txt")
    with pytest.raises(SourceError, match=r"b\.txt"):
        after["x/b.txt"].read()


def test_a_listing_longer_than_one_reply_is_whole(s3, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "5")
    s3.pipe({f"shelf/many/{number}.txt": b"x" for number in range(12)})
    assert s3.call_s3("list_objects_v2", Bucket="shelf", Prefix="many/")["IsTruncated"]
    assert len(scan("s3://shelf/many")) == 12


@pytest.mark.parametrize("url", ["s3://absent/docs", "s3://shelf/absent"])
def test_a_missing_bucket_or_prefix_is_a_failed_listing(s3, url):
    with pytest.raises(SourceError, match="absent"):
        scan(url)
