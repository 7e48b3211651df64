"""How rows and scopes are written for the server."""

from typing import Any, get_args
from urllib.parse import quote
from uuid import UUID

from weaviate import WeaviateClient
from weaviate.classes.config import Configure, DataType, Property, StopwordsPreset, Tokenization, VectorDistances
from weaviate.classes.data import DataObject
from weaviate.classes.query import Filter
from weaviate.collections.classes.filters import FilterReturn

from kbbench.indexes.base import PUBLIC, Layer, Row, Scope, readers
from kbbench.text.terms import Language, terms

VECTOR = "default"
"""The name that the client gives a collection's only vector."""


def create(client: WeaviateClient, name: str, quantize: bool) -> None:
    """Each layer's terms have a property of their own, so that a row's length is set against its own kind."""
    exact = {"layer": DataType.TEXT, "document": DataType.TEXT, "readers": DataType.TEXT_ARRAY}
    quantizers = Configure.VectorIndex.Quantizer
    client.collections.create(
        name,
        description="Rows of a kbbench knowledge base",
        properties=[
            *(
                Property(name=field, data_type=kind, tokenization=Tokenization.FIELD, index_searchable=False)
                for field, kind in exact.items()
            ),
            *(
                Property(name=layer, data_type=DataType.TEXT, tokenization=Tokenization.WHITESPACE)
                for layer in get_args(Layer)
            ),
        ],
        inverted_index_config=Configure.inverted_index(stopwords_preset=StopwordsPreset.NONE),
        vector_config=Configure.Vectors.self_provided(
            vector_index_config=Configure.VectorIndex.hnsw(
                distance_metric=VectorDistances.COSINE, quantizer=quantizers.rq() if quantize else quantizers.none()
            )
        ),
    )


def as_object(row: Row, language: Language) -> DataObject[Any, None]:
    properties = {
        "layer": row.layer,
        "document": _exact(row.document),
        "readers": readers(map(_exact, row.access)) or [PUBLIC],
        row.layer: " ".join(terms(row.text, language)),
    }
    return DataObject(properties, UUID(row.id), None if row.vector is None else {VECTOR: row.vector.tolist()})


def within(scope: Scope, term: str | None = None) -> FilterReturn:
    """The scope must name at least one document, or not be limited to any: the server refuses an empty list."""
    limits = [
        Filter.by_property("layer").equal(scope.layer),
        Filter.by_property("readers").contains_any([PUBLIC, *readers(map(_exact, scope.roles))]),
    ]
    if scope.documents is not None:
        limits.append(Filter.by_property("document").contains_any([_exact(name) for name in scope.documents]))
    if term is not None:
        limits.append(holding(scope.layer, term))
    return Filter.all_of(limits)


def holding(layer: Layer, term: str) -> FilterReturn:
    return Filter.by_property(layer).equal(term)


def _exact(name: str) -> str:
    """Even `FIELD` tokenization trims spaces, which would make two names one."""
    return quote(name)
