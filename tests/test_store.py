import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kbbench.errors import KbbenchError
from kbbench.store import Store, default_store, derived_from, using_store
from tests.support.bases import files_holding


@pytest.mark.parametrize("damage", ["value=x'00'", "value=NULL", "value='text'", "checksum=NULL"])
def test_a_damaged_entry_is_computed_again(tmp_path, damage):
    store = Store(tmp_path)
    store.put("key", b"first")
    with closing(sqlite3.connect(store.path)) as db, db:
        db.execute(f"UPDATE entries SET {damage}")
    assert store.cached("key", lambda: b"again") == store.get("key") == b"again"


def test_a_damaged_file_is_refused_with_the_remedy(tmp_path):
    (tmp_path / "store.sqlite").write_text("rubbish " * 100)
    with pytest.raises(KbbenchError, match="delete it"):
        Store(tmp_path)


def test_a_failure_is_not_stored(tmp_path):
    store = Store(tmp_path)
    with pytest.raises(ZeroDivisionError):
        store.cached("key", lambda: 1 / 0)
    assert store.cached("key", lambda: b"later") == b"later"


def test_threads_that_want_one_key_compute_it_once(tmp_path):
    store, together, computed = Store(tmp_path), threading.Barrier(4), []

    def compute():
        computed.append(threading.Event().wait(0.05))
        return b"value"

    def want(_):
        together.wait()
        return store.cached("key", compute)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(want, range(4))) == {b"value"}
    assert len(computed) == 1


def test_processes_that_start_together_lose_no_entry(empty_cache):
    script = "import sys, kbbench.store as s; [s.default_store().put(f'{sys.argv[1]}{n}', b'x') for n in range(200)]"
    children = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert len(default_store().get_many(f"{name}{n}" for name in "abc" for n in range(200))) == 600


def test_erasing_takes_what_only_those_files_gave(tmp_path):
    store = Store(tmp_path)
    store.put_many({"unclaimed": b"1", "found later": b"secret two"})
    with derived_from("old"):
        store.put_many({"own": b"secret one" * 5000, "shared": b"2"})
        store.get("found later")
    with derived_from("new"):
        store.get("shared")
    with derived_from("old", "new"):
        store.put("drawn from both", b"secret three")
    assert store.erase({"old"}) == 3
    assert store.get_many(["unclaimed", "shared", "own"]) == {"unclaimed": b"1", "shared": b"2"}
    assert files_holding("secret", tmp_path) == []


def test_another_store_can_be_used_for_a_while(tmp_path, empty_cache):
    default_store().put("key", b"usual")
    with using_store(tmp_path / "other"):
        assert default_store().get("key") is None
    assert default_store().get("key") == b"usual"
