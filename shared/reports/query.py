"""What a report is asked for, and the page of rows that it answers with."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from shared.store.log.audit import Subject


class ReportQuery(msgspec.Struct, frozen=True, kw_only=True):
    door: int | None = None
    person: int | None = None
    since: float | None = None  # included
    until: float | None = None  # not included
    subject: Subject | None = None


class ReportPage(NamedTuple):
    rows: Sequence[msgspec.Struct]
    next: int | None  # where the following page starts, if there is one
