"""Turns a CSV file or a workbook into rows of text. Every cell stays text, so leading zeros survive."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import partial
from typing import Any

from shared.errors import Refusal

MOST_BYTES = 20_000_000
_MOST_UNPACKED_BYTES = 200_000_000
_MOST_COLUMNS = 300
_MOST_SHEET_ROWS = 200_000
_LAST_SHEET_ROW = 2**20  # a sheet has no more, empty or not
_EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers
# A word of a Western language takes its accents from one of these sets.
_WESTERN_ACCENTS = (
    "äöüßé", "áéíóúüñºª", "àâæçéèêëîïôœùûüÿ", "áâãàçéêíóôõú", "àèéìíòóùúïüç·", "åäöéšž", "æøåé", "áðéíóúýþæö",
    "áéíóúýšž", "áéíóöúü",
)  # fmt: skip
_PUNCTUATION = "’\u2018“”„«»–—…€°§\u00a0\u00b4"

Line = tuple[int, list[str]]  # its number, and its cells


@dataclass(frozen=True)
class ListTable:
    """One way to read the file: with one separator, or as one sheet of a workbook."""

    lines: Callable[[], Iterator[Line]]
    may_be_cut: bool = False  # its last line has no line end
    notes: list[str] = field(default_factory=list)


def tables_in(content: bytes, encoding: str = "") -> list[ListTable]:
    if len(content) > MOST_BYTES:
        raise Refusal(f"the list is larger than {MOST_BYTES // 10**6} MB: split it")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal(
            "this workbook is in the old .xls format, or has a password: save it as .xlsx with none"
        )
    if content.startswith(b"PK\x03\x04"):
        return _sheets_in(content)
    text, notes = _text_of(content, encoding)
    may_be_cut = not text.endswith(("\n", "\r"))
    return [ListTable(partial(_csv_lines, text, separator), may_be_cut, notes) for separator in ",;\t|"]


def _text_of(content: bytes, encoding: str) -> tuple[str, list[str]]:
    try:
        return content.decode("utf-16" if content[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig"), []
    except UnicodeDecodeError:
        pass
    fix = "save it as CSV UTF-8, or give its encoding, such as windows-1250"
    try:
        text = content.decode(encoding or "cp1252")
    except (LookupError, ValueError) as error:
        raise Refusal(f"the list's encoding is not UTF-8 or {encoding or 'windows-1252'}: {fix}") from error
    if encoding:
        return text, []
    # Any code page reads as Windows-1252, but then its words mix letters as no language does.
    for word in re.findall(rf"[^\x00-@\[-`{{-\x7f{_PUNCTUATION}]+", text):
        accents = {letter for letter in word.lower() if not letter.isascii()}
        if accents and word != "£" and not any(accents <= set(known) for known in _WESTERN_ACCENTS):
            raise Refusal(f'the list\'s encoding is not UTF-8, and windows-1252 gives "{word[:30]}": {fix}')
    return text, ["the list is not UTF-8, and was read as windows-1252: check the names that have accents"]


def _csv_lines(text: str, separator: str) -> Iterator[Line]:
    # Strict, because a quote that is never closed would otherwise swallow everyone below it.
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise Refusal(f"line {line} is not CSV ({error}): look for a stray quote") from error


def _sheets_in(content: bytes) -> list[ListTable]:
    import openpyxl  # slow to load, and most runs read no workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise Refusal("the workbook is too large: copy the staff list to a workbook of its own")
        with warnings.catch_warnings(action="ignore"):  # they are about styles, which are not read
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = {
                one.title: _sheet_lines(one) for one in workbook.worksheets if one.sheet_state == "visible"
            }
    except Refusal:
        raise
    except Exception as error:  # openpyxl raises whatever its parsers raise
        raise Refusal(
            "the workbook cannot be read: it is damaged, cut short, or not an .xlsx file"
        ) from error
    filled = {title: lines for title, lines in sheets.items() if lines}
    return [
        ListTable(lines.__iter__, notes=[f'only the sheet "{title}" was read'] if len(filled) > 1 else [])
        for title, lines in filled.items()
    ]


def _sheet_lines(sheet: Any) -> list[Line]:
    sheet.reset_dimensions()  # some programs record a size that is too small, which would drop rows
    lines = []
    for number, row in enumerate(sheet.iter_rows(), start=1):
        if any(cells := [_as_shown(cell.value, cell.number_format) for cell in row[:_MOST_COLUMNS]]):
            lines.append((number, cells))
        if len(lines) > _MOST_SHEET_ROWS or number > _LAST_SHEET_ROW:
            raise Refusal(f"a sheet has more than {_MOST_SHEET_ROWS:,} rows: split it")
    return lines


def _as_shown(value: object, number_format: str | None) -> str:
    """A format such as 00000 or "E"000-00 supplies the leading zeros and signs that the sheet shows."""
    if isinstance(value, datetime | date | time):
        return str(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or value != int(value) or value < 0:
        return "" if value is None else str(value)
    digits = str(int(value))
    if len(digits) > _EXACT_DIGITS:
        return f"{value:.5E}"
    parts = re.findall(r'"[^"]*"|\\.|.', (number_format or "").split(";")[0])
    if "0" not in parts or not all(part in "0- :/" or part[0] in '"\\' for part in parts):
        return digits
    digits = digits.zfill(parts.count("0"))
    extra = len(digits) - parts.count("0")
    places = iter([digits[: extra + 1], *digits[extra + 1 :]])
    return "".join(next(places) if part == "0" else part.strip('"').removeprefix("\\") for part in parts)
