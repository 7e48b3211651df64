import os
import time

import pytest

from kbbench.errors import ConfigError, SourceError
from kbbench.model.formats import MAX_FILE_BYTES
from kbbench.sources import local
from kbbench.sources.files import Files
from kbbench.sources.resolve import as_source


@pytest.fixture
def docs(tmp_path):
    for name in ("a.md", "sub/B.PDF", ".hidden.md", ".git/x.md", "~$lock.docx", "photo.png", "__MACOSX/a.md"):
        (path := tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    return tmp_path / "docs"


def scan(source, **options):
    return {entry.id: entry for entry in as_source(source, **options).scan({})}


def settled_stamp(path):
    while not (stamp := scan(path)[path.name].stamp):
        time.sleep(0.01)
    return stamp


def test_ids_are_paths_below_the_folder(docs):
    entries = scan(docs, metadata={"team": "travel"})
    assert {name: (entry.type, entry.read()) for name, entry in entries.items()} == {
        "a.md": ("markdown", b"a.md"),
        "sub/B.PDF": ("pdf", b"sub/B.PDF"),
    }
    assert entries["a.md"].metadata == {"team": "travel"}
    assert list(scan(docs / "sub" / "B.PDF")) == ["B.PDF"]


def test_a_folder_is_the_same_source_however_it_is_written(docs, monkeypatch):
    monkeypatch.chdir(docs)
    assert len({as_source(each).key for each in (docs, ".", "../docs/", f"file://{docs}")}) == 1


def test_the_stamp_sees_an_edit_that_keeps_size_and_time(docs):
    path = docs / "a.md"
    before, status = settled_stamp(path), path.stat()
    assert settled_stamp(path) == before
    path.write_text("A.MD")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert settled_stamp(path) != before


def test_a_file_written_this_instant_has_no_stamp(docs, monkeypatch):
    monkeypatch.setattr(local.time, "time_ns", lambda: (docs / "a.md").stat().st_ctime_ns)
    assert scan(docs)["a.md"].stamp == ""


def test_a_missing_folder_is_a_failed_listing(tmp_path):
    with pytest.raises(SourceError, match="no folder"):
        scan(tmp_path / "unmounted")


def test_a_subfolder_that_cannot_be_listed_fails_the_listing(docs):
    entries = as_source(docs).scan({})
    (docs / "a").mkdir()
    assert next(entries).id == "a.md"
    (docs / "a").rmdir()
    assert next(entries).id == "sub/B.PDF"
    with pytest.raises(SourceError, match="cannot be listed"):
        next(entries)


def test_links_neither_loop_nor_leave_the_folder(docs, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "pay.md").write_text("pay")
    for name, target in {"loop": docs, "in.md": "a.md", "out.md": "../private/pay.md", "out": "../private"}.items():
        (docs / name).symlink_to(target)
    entries = scan(docs)
    assert set(entries) == {"a.md", "sub/B.PDF", "in.md", "out.md", "out"}
    assert entries["in.md"].read() == b"a.md"
    for name in ("out.md", "out"):
        with pytest.raises(SourceError, match="follow_links"):
            entries[name].read()
    assert scan(docs, follow_links=True)["out/pay.md"].read() == b"pay"


def test_odd_files_fail_alone(docs):
    os.mkfifo(docs / "pipe.txt")
    (docs / "dangling.md").symlink_to("nowhere.md")
    (docs / "self.md").symlink_to("self.md")
    with (docs / "huge.pdf").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    entries = scan(docs)
    causes = {"pipe.txt": "regular file", "dangling.md": "No such", "self.md": "links", "huge.pdf": "limit"}
    for name, cause in causes.items():
        with pytest.raises(SourceError, match=cause):
            entries[name].read()
    assert entries["a.md"].read() == b"a.md"


def test_listed_files_keep_their_own_fields_even_when_missing(docs):
    listed = [{"id": "one", "path": "a.md", "title": "One"}, {"id": "gone.md", "access": ["hr"]}]
    entries = scan(Files(root=docs, documents=listed))
    assert (entries["one"].title, entries["one"].read(), entries["gone.md"].access) == ("One", b"a.md", ("hr",))
    with pytest.raises(SourceError, match=r"gone\.md"):
        entries["gone.md"].read()


def test_a_yaml_file_holds_a_source(docs, tmp_path):
    file = tmp_path / "source.yaml"
    file.write_text("use: folder\npath: docs\naccess: [hr]\n")
    source = as_source(file, access=None, prefix="p/")
    assert (source.key, source.access, source.prefix) == (str(docs.resolve()), ("hr",), "p/")
    file.write_text("use: folder\npath: docs\nacess: [hr]\n")
    with pytest.raises(ConfigError, match=r"source\.yaml.*Did you mean 'access'"):
        as_source(file)
