"""What an experiment's YAML may say."""

from typing import Any

from pydantic import Field, field_validator

from kbbench.bench.answers.scoring import Judge
from kbbench.bench.decision.verdict import Rules
from kbbench.model.value import Value


class AnswerSettings(Value):
    sample: int | None = Field(None, ge=1)
    """How many questions get an answer, the same ones for each variant. Left out, all do."""
    seed: int = 0
    judge: Judge = Field(default_factory=Judge)


class Settings(Value):
    name: str = Field(pattern=r"^\w[\w .=+()-]*$", max_length=120)
    """The run's folder below `runs/`, and its name in MLflow. By default, the file's name."""
    dataset: str
    variants: dict[str, Any] = Field(min_length=1)
    notebook: str = "compare"
    """A notebook's file, or the name of one in `../notebooks/` or among those that ship with kbbench."""
    plugins: tuple[str, ...] = ()
    """Modules that define stages, from the experiment's folder or an installed package."""
    decide: Rules = Field(default_factory=Rules)
    answers: AnswerSettings | None = None
    """Left out, no answers are generated."""
    only: tuple[str, ...] = ()
    """Run these variants alone; `*` stands for any text."""
    folder: str = "."
    """What relative paths start from, itself relative to the file."""

    @field_validator("answers", mode="before")
    @classmethod
    def _switch(cls, value: object) -> object:
        return {} if value is True else None if value is False else value
