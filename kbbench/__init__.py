"""Find which ingestion pipeline retrieves best on your own documents."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kbbench.bench.dataset import Dataset
    from kbbench.bench.evaluation import evaluate
    from kbbench.bench.experiment import Experiment
    from kbbench.bench.report import Report
    from kbbench.errors import KbbenchError
    from kbbench.kb.knowledge_base import KnowledgeBase
    from kbbench.model.document import Document
    from kbbench.pipeline import Pipeline
    from kbbench.stage import stages

__all__ = [
    "Dataset",
    "Document",
    "Experiment",
    "KbbenchError",
    "KnowledgeBase",
    "Pipeline",
    "Report",
    "evaluate",
    "stages",
]

# Documents are private, so libraries that call home are told not to before any of them is imported.
for _variable, _value in {
    "DO_NOT_TRACK": "true",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "ORT_DISABLE_TELEMETRY": "1",
    "RAGAS_DO_NOT_TRACK": "true",
    "RAY_USAGE_STATS_ENABLED": "0",
    "USE_HUB_KERNELS": "NO",
}.items():
    os.environ.setdefault(_variable, _value)

_MODULES = {
    "Dataset": "bench.dataset",
    "Document": "model.document",
    "Experiment": "bench.experiment",
    "KbbenchError": "errors",
    "KnowledgeBase": "kb.knowledge_base",
    "Pipeline": "pipeline",
    "Report": "bench.report",
    "evaluate": "bench.evaluation",
    "stages": "stage",
}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, which keeps `import kbbench` instant."""
    if name not in _MODULES:
        raise AttributeError(f"module 'kbbench' has no attribute {name!r}")
    return getattr(import_module(f"kbbench.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
