"""Reads a staff list as spreadsheets save it. Every cell stays text, so leading zeros survive."""

import csv
import io
import re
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
    try:
        for separator in ",;\t|":
            lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            heading = next(filter(_is_heading, islice(lines, _MOST_TITLE_ROWS + 1)), None)
            if heading:
                filled = (cells for cells in lines if any(map(str.strip, cells)) and not _is_heading(cells))
                columns = _columns_of(heading)
                rows = [_row(lines.line_num, columns, cells) for cells in islice(filled, MOST_ROWS + 1)]
                break
        else:
            raise Refusal('no row of headings was found: the list needs the columns "staff id" and "name"')
    except csv.Error as error:
        raise Refusal(f"line {lines.line_num} is not CSV ({error}): save the list as CSV UTF-8") from error
    if not 0 < len(rows) <= MOST_ROWS:
        raise Refusal(f"a list must have between 1 and {MOST_ROWS:,} people under its headings")
    return Sheet(rows, [title.strip() for title in heading if title.strip() and not _column(title)])


def _text_of(content: bytes) -> str:
    if len(content) > MOST_BYTES:
        raise Refusal(f"the list is larger than {MOST_BYTES // 10**6} MB: split it")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Refusal("this is a workbook, not a CSV file: save it as CSV UTF-8")
    # Excel's "CSV UTF-8", "Unicode text" and plain "CSV".
    text = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if text is None:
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
    if any(
        "\n" in cell
        for column, cell in filled.items()
        if column not in ("consent", "groups", "photos", "name")
    ):
        return Row(line, filled, "a cell runs over several lines: look for a quote that is not closed")
    return Row(line, filled)


def _plain(cell: str) -> str:
    """Without the two disguises that keep a spreadsheet from taking a code for a number."""
    disguised = re.fullmatch(r"""="(.*)"|'(\d+)""", cell.strip())
    return (disguised[1] or disguised[2] or "") if disguised else cell.strip()
