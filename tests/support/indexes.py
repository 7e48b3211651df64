"""Every index as a test parameter, with Weaviate on the real server that the environment names."""

import os

import pytest

URL = os.environ.get("KBBENCH_WEAVIATE_URL")
WEAVIATE = {"use": "weaviate", "url": URL} | (
    {"key_variable": "KBBENCH_WEAVIATE_KEY"} if os.environ.get("KBBENCH_WEAVIATE_KEY") else {}
)
NEEDS_WEAVIATE = [pytest.mark.weaviate, pytest.mark.skipif(not URL, reason="KBBENCH_WEAVIATE_URL is not set")]
INDEXES = [
    pytest.param({"use": "embedded"}, id="embedded"),
    pytest.param(WEAVIATE, id="weaviate", marks=NEEDS_WEAVIATE),
]
