"""Writes CSV that a spreadsheet opens as it was meant."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice

_ROWS_A_CHUNK = 500


def csv_chunks(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Yields the file piece by piece, so that a long one is sent while it is read."""
    yield "\N{BYTE ORDER MARK}" + _lines([headings])  # without the mark, Excel does not read UTF-8
    unread = iter(rows)
    while chunk := list(islice(unread, _ROWS_A_CHUNK)):
        yield _lines(chunk)


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # Quotes keep a name in one cell also where the spreadsheet splits at semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if isinstance(value, list):
        value = "; ".join(value)
    # A spreadsheet would run a cell that starts like a formula.
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
