"""Keeping one collection's objects on a server that has no transactions and may stop at any moment."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar
from uuid import UUID, uuid4

from weaviate import WeaviateClient
from weaviate.classes.data import DataObject
from weaviate.classes.query import Filter
from weaviate.collections import Collection
from weaviate.collections.classes.filters import FilterReturn
from weaviate.exceptions import WeaviateBatchError

from kbbench.errors import KbbenchError
from kbbench.indexes.weaviate import schema
from kbbench.indexes.weaviate.server import Server

T = TypeVar("T")
Objects = Collection[Any, Any]

BATCH = 500
"""Objects in one request: far below the 10,000 at which a delete stops, and the 10 MB that older servers accept."""
QUEUE_SECONDS = 0.1
ATTEMPTS = 3


class Storage:
    """Readers use an alias, so that `erase` can put a fresh copy of the collection in its place."""

    def __init__(self, server: Server, name: str, quantize: bool) -> None:
        self._server = server
        self._alias = f"Kbbench_{name}"
        self._quantize = quantize
        server.call(self._opened)

    def read(self, request: Callable[[Objects], T]) -> T:
        return self._server.call(lambda client: request(client.collections.use(self._alias)))

    def put(self, objects: Sequence[DataObject[Any, None]]) -> None:
        self._put(self._server.call(self._opened), objects)

    def delete(self, ids: Sequence[str]) -> None:
        target = self._server.call(self._opened)
        for start in range(0, len(ids), BATCH):
            self._server.call(partial(_delete, target, [UUID(each) for each in ids[start : start + BATCH]]))

    def pages(self, with_content: bool) -> Iterator[list[Any]]:
        def after(last: UUID | None, objects: Objects) -> list[Any]:
            found = objects.query.fetch_objects(
                limit=BATCH, after=last, include_vector=with_content, return_properties=None if with_content else False
            )
            return list(found.objects)

        last = None
        while page := self.read(partial(after, last)):
            yield page
            last = page[-1].uuid

    def erase(self) -> None:
        """The server compacts deleted objects away in its own time, but removes a collection's files at once."""
        copy = f"{self._alias}_{uuid4().hex[:8]}"
        self._server.call(partial(self._create, copy))
        for page in self.pages(with_content=True):
            self._put(copy, [DataObject(each.properties, each.uuid, each.vector or None) for each in page])
        self._server.call(lambda client: client.alias.update(alias_name=self._alias, new_target_collection=copy))
        self._server.call(partial(self._drop_copies, copy))

    def drop(self) -> None:
        self._server.call(lambda client: client.alias.delete(alias_name=self._alias))
        self._server.call(partial(self._drop_copies, None))

    def _opened(self, client: WeaviateClient) -> str:
        """The name of the collection behind the alias."""
        if alias := client.alias.get(alias_name=self._alias):
            return alias.collection
        self._create(first := f"{self._alias}_0", client)
        client.alias.create(alias_name=self._alias, target_collection=first)
        return first

    def _create(self, name: str, client: WeaviateClient) -> None:
        if not client.collections.exists(name):
            schema.create(client, name, self._quantize)

    def _drop_copies(self, kept: str | None, client: WeaviateClient) -> None:
        for name in client.collections.list_all():
            if name.startswith(f"{self._alias}_") and name != kept:
                client.collections.delete(name)

    def _put(self, target: str, objects: Sequence[DataObject[Any, None]]) -> None:
        """A server that is killed can lose vectors from its graph and keep their objects, so each is looked for."""
        for _ in range(ATTEMPTS):
            batches = [objects[start : start + BATCH] for start in range(0, len(objects), BATCH)]
            for batch in batches:
                self._server.call(partial(_put, target, batch))
            # With ASYNC_INDEXING, as on Weaviate Cloud, a vector is not found until it has left a queue.
            while self._server.call(partial(_is_indexing, target)):
                time.sleep(QUEUE_SECONDS)
            objects = [each for batch in batches for each in self._server.call(partial(_unfindable, target, batch))]
            if not objects:
                return
        raise KbbenchError(f"Weaviate stored {len(objects)} rows that its vector search does not find. Sync again.")


def count(objects: Objects, where: FilterReturn | None) -> int:
    return objects.aggregate.over_all(filters=where).total_count or 0


def _put(target: str, batch: Sequence[DataObject[Any, None]], client: WeaviateClient) -> None:
    """A crash can leave an object stored but not indexed, and the server skips one that is sent again unchanged.

    So whatever is there under these ids goes first.
    """
    objects, ids = client.collections.use(target), [UUID(str(each.uuid)) for each in batch]
    _delete_indexed(objects, ids)
    if errors := objects.data.insert_many(batch).errors:
        raise WeaviateBatchError(f"{len(errors)} rows were refused: {next(iter(errors.values())).message}")
    if count(objects, Filter.by_id().contains_any(ids)) < len(ids):
        _delete(target, ids, client)
        raise WeaviateBatchError("rows were stored but not indexed")


def _unfindable(
    target: str, batch: Sequence[DataObject[Any, None]], client: WeaviateClient
) -> list[DataObject[Any, None]]:
    """Under a filter this narrow the server compares every vector that it has indexed."""
    wanted = {UUID(str(each.uuid)): each for each in batch if each.vector}
    if not wanted:
        return []
    vectors: Any = next(iter(wanted.values())).vector
    found = client.collections.use(target).query.near_vector(
        vectors[schema.VECTOR], filters=Filter.by_id().contains_any(list(wanted)), limit=BATCH, return_properties=False
    )
    return [wanted[missed] for missed in wanted.keys() - {each.uuid for each in found.objects}]


def _delete(target: str, ids: Sequence[UUID], client: WeaviateClient) -> None:
    objects = client.collections.use(target)
    # A filter misses an object that a crash left out of the index.
    for missed in set(ids) - _delete_indexed(objects, ids):
        objects.data.delete_by_id(missed)


def _delete_indexed(objects: Objects, ids: Sequence[UUID]) -> set[UUID]:
    found = objects.data.delete_many(Filter.by_id().contains_any(ids), verbose=True).objects
    if failed := [each for each in found if not each.successful]:
        raise WeaviateBatchError(f"{len(failed)} rows were not deleted: {failed[0].error}")
    return {each.uuid for each in found}


def _is_indexing(target: str, client: WeaviateClient) -> bool:
    return any(shard.status == "INDEXING" for shard in client.collections.use(target).config.get_shards())
