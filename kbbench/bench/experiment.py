"""An experiment: one data set, and the variants that are compared on it."""

import os
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

from kbbench.bench.dataset import Dataset
from kbbench.bench.report import Report
from kbbench.bench.runs.folder import RunFolder
from kbbench.bench.runs.plan import plan
from kbbench.bench.runs.settings import Settings
from kbbench.bench.runs.trial import Trial
from kbbench.bench.runs.variants import External, Variant, expand, load_module, overridden
from kbbench.display.table import Table
from kbbench.errors import ConfigError, suggest
from kbbench.progress import announce
from kbbench.resources import shipped
from kbbench.validation import validated
from kbbench.yaml_file import read_yaml


@dataclass(frozen=True, repr=False)
class Experiment:
    settings: Settings
    dataset: Dataset
    variants: dict[str, Variant]
    """Those that are to run."""
    every_variant: dict[str, Variant]

    @classmethod
    def load(
        cls,
        source: str | Path | Mapping[str, Any],
        dataset: str | Path | None = None,
        only: Sequence[str] = (),
        overrides: Mapping[str, Any] | None = None,
        answers: bool = True,
    ) -> Self:
        """An experiment's file, or its keys. Every variant is checked before any runs.

        `overrides` are values at dotted paths in every pipeline that runs. In a mapping, a variant may also be a
        `Pipeline` or a function.
        """
        file = Path("experiment" if isinstance(source, Mapping) else source)
        given = {"name": file.stem, **(source if isinstance(source, Mapping) else read_yaml(file))}
        # A key whose lines are all commented out reads as null.
        given = {key: value for key, value in given.items() if value is not None}
        given |= {"dataset": os.path.abspath(Path(dataset).expanduser())} if dataset else {}  # noqa: PTH100
        given |= {"only": [only] if isinstance(only, str) else only} if only else {}
        given |= {} if answers else {"answers": None}
        try:
            if "parser" in given:
                raise ConfigError(
                    "this is a pipeline. List it under `variants` in an experiment, such as compare.yaml."
                )
            settings = validated(Settings, given | {k: str(v) for k, v in given.items() if isinstance(v, Path)})
            folder = (file.parent / settings.folder).resolve()
            every = _variants(settings, folder)
            chosen = {name: overridden(name, every[name], overrides or {}) for name in _select(settings.only, every)}
            data = Dataset.load((folder / Path(settings.dataset).expanduser()).resolve())
            settings.decide.check(list(every), data.questions)
            for external in (variant for variant in chosen.values() if isinstance(variant, External)):
                external.function()  # A missing module or key is reported now.
            if settings.answers:
                settings.answers.judge.check()
        except ConfigError as error:
            raise ConfigError(f"{file}: {error}") from None
        return cls(
            settings.model_copy(update={"folder": str(folder), "dataset": str(data.folder)}),
            data,
            chosen,
            every | chosen,
        )

    def as_mapping(self) -> dict[str, Any]:
        """The experiment with every path and option resolved, as `load` takes it."""
        variants = {
            name: each.model_dump() if isinstance(each, External) else {"pipeline": each.model_dump(mode="json")}
            for name, each in self.every_variant.items()
        }
        return self.settings.model_dump(mode="json", exclude={"variants"}) | {"variants": variants}

    def notebook(self) -> Path:
        """The notebook that `kbbench run` executes."""
        name, folder = self.settings.notebook, Path(self.settings.folder)
        places = [
            folder / name,
            *(home / f"{name}.ipynb" for home in (folder.parent / "notebooks", shipped("notebooks"))),
        ]
        if found := next((place for place in places if place.suffix == ".ipynb" and place.is_file()), None):
            return found
        choices = (path.stem for path in shipped("notebooks").glob("*.ipynb"))
        raise ConfigError(f"notebook: there is no notebook '{name}'. {suggest(name, choices)}")

    def out(self, out: str | Path | None = None) -> Path:
        """The run's folder, which is checked to hold nothing of the user's that a run would overwrite."""
        folder = Path(out or Path("runs") / self.settings.name).expanduser().resolve()
        RunFolder(folder).check(self.variants)
        return folder

    def plan(self) -> Table:
        """What is cached and what is left to do, found without doing it."""
        return plan(self._trials())

    def run(self, out: str | Path | None = None) -> Report:
        """Run every variant and write the run's folder. Finished work is cached, so an interrupted run resumes."""
        folder, results = self.out(out), {}
        for number, (name, trial) in enumerate(self._trials().items(), 1):
            announce(f"[{number}/{len(self.variants)}] {name}")
            results[name] = trial.run()
            if results[name].error:
                announce(f"  failed: {results[name].error}")
        RunFolder(folder).write(self, results)
        return Report.load(folder)

    def _trials(self) -> dict[str, Trial]:
        return {name: Trial(self.dataset, variant, self.settings.answers) for name, variant in self.variants.items()}

    def __repr__(self) -> str:
        return f"Experiment({self.settings.name!r}, dataset={self.dataset.name!r}, variants={list(self.variants)})"

    def _repr_html_(self) -> str:
        from kbbench.bench.views.tables import pipelines

        dumps = {name: variant.model_dump() for name, variant in self.variants.items()}
        return pipelines(dumps, f"{len(self.dataset.questions):,} questions of {self.dataset.name}.")._repr_html_()


def _variants(settings: Settings, folder: Path) -> dict[str, Variant]:
    names_code = settings.plugins or any(isinstance(v, Mapping) and v.get("python") for v in settings.variants.values())
    if names_code and str(folder) not in sys.path:
        sys.path.append(str(folder))
    for module in settings.plugins:
        load_module(module)
    return expand(settings.variants, folder)


def _select(patterns: Sequence[str], names: Collection[str]) -> list[str]:
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise ConfigError(f"there is no variant '{pattern}'. {suggest(pattern, names)}")
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns or ["*"])]
