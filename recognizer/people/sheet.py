"""Reads a staff list as spreadsheets save it. Every cell stays text, so leading zeros survive."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import charset_normalizer

from shared.errors import Refusal
from shared.store.names import folded

MOST_BYTES = 20_000_000
MOST_ROWS = 50_000
_MOST_TITLE_ROWS = 20

# Headings as they are compared: in lower case, without spaces or punctuation.
_SPELLINGS = {
    "staff id": "staffid staffno staffnumber employeeid employeeno employeenumber personnelnumber id",
    "name": "name fullname displayname employeename staffname",
    "first name": "firstname givenname forename",
    "last name": "lastname familyname surname",
    "groups": "groups group accessgroup accessgroups",
    "starts": "starts start startdate validfrom from",
    "ends": "ends end enddate validuntil validto until expires",
    "badge": "badge badgenumber badgeno badgeid card cardnumber cardno",
    "suspended": "suspended",
    "declines face": "declinesface",
    "consent": "consent consentnote",
    "photos": "photos photo photofile picture image",
}
_COLUMNS = {spelling: column for column, spellings in _SPELLINGS.items() for spelling in spellings.split()}


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by column, without the empty ones
    fault: str = ""


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    ignored_columns: list[str]


def read_sheet(content: bytes) -> Sheet:
    text = _text_of(content)
    separator, heading, heading_line = _find_heading(text)
    columns = _columns_of(heading)
    body = islice(io.StringIO(text, newline=""), heading_line, None)
    # Strict, because a quote that is never closed would otherwise swallow everyone below it.
    lines = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    line = heading_line + 1
    try:
        for cells in lines:
            if any(map(str.strip, cells)) and cells != heading:
                rows.append(_row(line, columns, cells))
            if len(rows) > MOST_ROWS:
                raise Refusal(f"the list has more than {MOST_ROWS:,} people: split it")
            line = heading_line + lines.line_num + 1
    except csv.Error as error:
        raise Refusal(f"line {line} is not CSV ({error}): look for a stray quote") from error
    if not rows:
        raise Refusal("the list has nobody under its headings")
    return Sheet(rows, [title.strip() for title in heading if title.strip() and not _column(title)])


def _find_heading(text: str) -> tuple[str, list[str], int]:
    """The separator, the headings and their line. The right separator is the one that yields headings."""
    for separator in ",;\t|":
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for cells in filter(_is_heading, islice(lines, _MOST_TITLE_ROWS + 1)):
                return separator, cells, lines.line_num
    raise Refusal('no row of headings was found: the list needs the columns "staff id" and "name"')


def _text_of(content: bytes) -> str:
    if len(content) > MOST_BYTES:
        raise Refusal(f"the list is larger than {MOST_BYTES // 10**6} MB: split it")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Refusal("this is a workbook, not a CSV file: save it as CSV UTF-8")
    # Excel's "CSV UTF-8", "Unicode text" and plain "CSV".
    text = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    # A code page of another alphabet also reads as cp1252, but as long runs of accented letters and signs.
    if text is None or (text.encoding == "cp1252" and re.search(r"[^\x00-\x7f\s]{4}", str(text))):
        raise Refusal("the list's text cannot be read: save it as CSV UTF-8")
    return str(text)


def _column(title: str) -> str | None:
    return _COLUMNS.get(re.sub(r"\(.*\)|[\W_]", "", folded(title)))


def _is_heading(cells: list[str]) -> bool:
    columns = set(map(_column, cells))
    return "staff id" in columns and ("name" in columns or {"first name", "last name"} <= columns)


def _columns_of(heading: list[str]) -> list[str | None]:
    columns = [_column(title) for title in heading]
    for column in filter(None, columns):
        titles = [f'"{title.strip()}"' for title in heading if _column(title) == column]
        if len(titles) > 1:
            raise Refusal(f"the columns {' and '.join(titles)} both mean {column}: remove one")
    return columns


def _row(line: int, columns: list[str | None], cells: list[str]) -> Row:
    filled = {
        column: _plain(cell) for column, cell in zip(columns, cells, strict=False) if column and _plain(cell)
    }
    if any(map(str.strip, cells[len(columns) :])):
        return Row(
            line, filled, "the row has more cells than there are headings: quote cells with separators"
        )
    return Row(line, filled)


def _plain(cell: str) -> str:
    """Without the two disguises that keep a spreadsheet from taking a code for a number."""
    disguised = re.fullmatch(r"""="(.*)"|'(\d+)""", cell.strip())
    return (disguised[1] or disguised[2] or "") if disguised else cell.strip()
