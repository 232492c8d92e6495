"""What an experiment gives: rows of three figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

Column = Literal["literal", "built_in"]
COLUMNS: tuple[Column, ...] = ("literal", "built_in")

Step = TypeVar("Step")


class Progress(Protocol):
    def __call__(self, steps: Sequence[Step], what: str, /) -> Iterable[Step]:
        """Hands the steps back one by one, and may show how far they have got."""


@dataclass(frozen=True)
class TableRow:
    """The paper's figure, its method on pixels, and the same on the built-in features; None for no figure."""

    label: str
    published: float | None
    literal: float | None
    built_in: float | None


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    unit: Literal["%", "points", "dB", "fraction", "steps"]
    rows: list[TableRow]
