import threading

import numpy as np
import pytest

from kbbench.indexes.base import Index, Scope
from tests.support.rows import EAST, NORTH, random_rows, row

EVERYONE = Scope(("hr",))


def opened(folder):
    return Index.build("embedded").open("index", folder)


def vector_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*.f16"))


def test_a_reader_follows_any_series_of_writes(tmp_path):
    random, rows, held = np.random.default_rng(0), random_rows(600), {}
    writer, reader = opened(tmp_path), opened(tmp_path)
    for step in range(12):
        start = random.integers(len(rows))
        chosen = {each.id: each for each in rows[start : start + 200 : random.integers(1, 4)]}
        if step % 2:
            writer.delete(chosen)
            held = {key: each for key, each in held.items() if key not in chosen}
        else:
            writer.add(list(chosen.values()))
            held |= chosen
        query = rows[step].vector
        for scope in (Scope(), Scope(("hr",), frozenset(f"{i}.pdf" for i in range(0, 50, 3)))):
            wanted = {
                key: each.vector @ query
                for key, each in held.items()
                if (each.document in scope.documents if scope.documents else not each.access)
            }
            assert dict(reader.dense(query, scope, len(rows))) == pytest.approx(wanted, abs=2e-3)
            assert reader.count(scope) == len(wanted)


def test_searches_stay_right_while_the_file_is_compacted(tmp_path):
    rows, writer, reader = random_rows(200), opened(tmp_path), opened(tmp_path)
    writer.add(rows)

    def churn():
        for _ in range(4):
            writer.delete([each.id for each in rows[:100]])
            writer.add(rows[:100])

    thread = threading.Thread(target=churn)
    thread.start()
    best = set()
    while thread.is_alive() or not best:
        best.add(reader.dense(rows[150].vector, EVERYONE, 1)[0].id)
    assert best == {rows[150].id}


def test_deleted_rows_do_not_grow_the_file_for_ever(tmp_path):
    collection = opened(tmp_path)
    for seed in range(4):
        collection.delete(list(collection.ids()))
        collection.add(rows := random_rows(100, seed))
    assert len(vector_bytes(tmp_path)) == len(rows) * rows[0].vector.astype(np.float16).nbytes


def test_what_a_crash_left_at_the_end_of_the_file_is_covered(tmp_path):
    opened(tmp_path).add([row("east")])
    with next(tmp_path.rglob("*.f16")).open("ab") as file:
        file.write(b"half a vector")
    collection = opened(tmp_path)
    collection.add([north := row("north", vector=NORTH)])
    assert collection.dense(NORTH, Scope(), 1) == [(north.id, 1)]


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"x")])
def test_lost_vectors_are_noticed_on_opening(tmp_path, damage):
    opened(tmp_path).add([row("east", vector=EAST)])
    damage(next(tmp_path.rglob("*.f16")))
    with pytest.raises((OSError, ValueError)):
        opened(tmp_path)


def test_erasing_leaves_neither_a_rows_vector_nor_its_document(tmp_path):
    collection, rows = opened(tmp_path), random_rows(100)
    collection.add([*rows[1:], secret := row("merger", "zebrafish.pdf", vector=rows[0].vector)])
    collection.delete([secret.id])

    def traces():
        stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        return [trace in stored for trace in (b"zebrafish", secret.vector.astype(np.float16).tobytes())]

    assert all(traces())
    collection.erase()
    assert not any(traces())
