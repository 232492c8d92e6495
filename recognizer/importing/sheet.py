"""Finds a staff list's headings, and gives each row its cells by column."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile, islice

from recognizer.importing.report import Heading
from recognizer.importing.table import Line, ListTable, tables_in
from shared.errors import Refusal
from shared.operations.list_mapping import IGNORED, source_key
from shared.store.names import unaccented

MOST_ROWS = 50_000
_MOST_TITLE_ROWS = 20

# Headings as they are compared: in lower case, without spaces or punctuation.
_SPELLINGS = {
    "staff id": "staffid staffno staffnumber employeeid employeeno employeenumber personnelnumber",
    "name": "name fullname displayname employeename staffname",
    "first name": "firstname givenname forename",
    "last name": "lastname familyname surname",
    "groups": "groups group accessgroup accessgroups",
    "starts": "starts start startdate validfrom from",
    "ends": "ends end enddate validuntil validto until expires",
    "status": "status employmentstatus employeestatus",
    "badge": "badge badges badgenumber badgeno badgeid card cardnumber cardno",
    "suspended": "suspended",
    "declines face": "declinesface",
    "consent": "consent consentnote",
    "photos": "photos photo photofile picture image",
}
_COLUMNS = {spelling: column for column, spellings in _SPELLINGS.items() for spelling in spellings.split()}
# These count only where no other heading has the column.
_SECOND_CHOICES = {
    "id": "staff id",
    "department": "department",
    "hiredate": "starts",
    "terminationdate": "ends",
    "leavingdate": "ends",
    "consentdate": "consent",
}
# A heading with one of these may say that someone has left, or has refused, so it is never silently ignored.
_TELLING = re.compile(
    r"(?<!marital)status|statut|estado|stato|activ(?!it)|aktiv|actif|enabled|disabled|blocked|locked|gesperrt"
    r"|suspen|employed|terminat|term(date|ed)|^left|left$|leav(er|ing|edate)|onleave|exit|separation|resign"
    r"|last(work\w*)?(day|date)|(contract|employment|access)end|end(of|date)|expir|austritt|ausgeschieden"
    r"|vertragsende|befristet|sortie|depart$|fincontrat|baja|cessazione|saida|demiss|uitdienst"
    r"|delet|removed|archiv|offboard|geloscht|^(has|building|site)?access$|^zutritt|^zugang|^(to|till|bis)$"
    r"|^valid|gultig|geldig|giltig|ablauf|hasta|jusqu|caduc|scaden|(date|fecha)(de)?fin|einddatum"
    r"|consent|einwillig|zustimm|opt(ed)?(in|out)|agreed|declin|biometri|facerecog|gdpr|dsgvo"
)
# A spreadsheet's last row may count the people. It has one such word, and otherwise only numbers.
_TOTALS = re.compile(r"(grand ?)?(total[es]?|sum|summe|gesamt|count|anzahl)[\W\d]*")


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by column, without the empty ones
    unmapped: dict[str, str] = field(default_factory=dict)  # the cells under headings that hold rows
    fault: str = ""
    is_cut: bool = False

    @property
    def staff_id(self) -> str:
        return self.cells.get("staff id", "")

    @property
    def name(self) -> str:
        parts = [self.cells[column] for column in ("first name", "last name") if column in self.cells]
        return self.cells.get("name") or " ".join(parts)


@dataclass(frozen=True)
class Sheet:
    headings: list[Heading]
    rows: list[Row]
    notes: list[str]


class UnknownHeadings(Refusal):
    """The file has a row that looks like headings, and someone has to say what they mean."""

    def __init__(self, cause: str, headings: list[Heading]) -> None:
        super().__init__(cause)
        self.headings = headings


def read_sheet(content: bytes, mapped: Mapping[str, str], encoding: str = "") -> Sheet:
    """`mapped` gives the columns of headings that the administrator has explained."""
    table, (heading_line, titles) = _find_headings(tables_in(content, encoding), mapped)
    headings = _headings_of(titles, mapped)
    for column in {heading.column for heading in headings} - {None, IGNORED}:
        if len(alike := [f'"{heading.title}"' for heading in headings if heading.column == column]) > 1:
            cause = (
                f"the columns {' and '.join(alike)} both mean {column}: remove one, or map it to {IGNORED}"
            )
            raise UnknownHeadings(cause, headings)
    below = dropwhile(lambda line: line[0] <= heading_line, table.lines())
    lines = list(
        islice((one for one in below if any(map(str.strip, one[1])) and one[1] != titles), MOST_ROWS + 1)
    )
    if len(lines) > MOST_ROWS:
        raise Refusal(f"the list has more than {MOST_ROWS:,} people: split it")
    last = lines[-1] if lines else None
    if last and _TOTALS.fullmatch(unaccented(" ".join(last[1])).strip()):
        lines.pop()
    if not lines:
        raise Refusal("the list has nobody under its headings")
    rows = [_row(line, headings, table.may_be_cut and line is last) for line in lines]
    return Sheet([heading for heading in headings if heading.title], rows, table.notes)


def _find_headings(tables: list[ListTable], mapped: Mapping[str, str]) -> tuple[ListTable, Line]:
    """The right separator, or sheet, is the one that yields headings."""
    widest: list[str] = []
    for table in tables:
        with suppress(Refusal):  # a wrong separator can make quotes look stray
            for line in islice(table.lines(), _MOST_TITLE_ROWS + 1):
                columns = {heading.column for heading in _headings_of(line[1], mapped)}
                if "staff id" in columns and ("name" in columns or {"first name", "last name"} <= columns):
                    return table, line
                widest = max(widest, [cell for cell in line[1] if cell.strip()], key=len)
    cause = 'no row of headings was found: the list needs the columns "staff id" and "name"'
    if len(widest) < 2:
        raise Refusal(cause)
    found = ", ".join(f'"{title.strip()[:40]}"' for title in widest[:12])
    raise UnknownHeadings(f"{cause}. Say which they are among {found}", _headings_of(widest, mapped))


def _headings_of(titles: list[str], mapped: Mapping[str, str]) -> list[Heading]:
    spellings = [re.sub(r"\(.*\)|[\W_]", "", unaccented(title)) for title in titles]
    chosen = [mapped.get(source_key(title)) for title in titles]
    # A heading that the administrator mapped takes its column from any other.
    columns = [
        column or (_COLUMNS.get(spelling) if _COLUMNS.get(spelling) not in chosen else None)
        for column, spelling in zip(chosen, spellings, strict=True)
    ]
    for place, spelling in enumerate(spellings):
        taken = {*columns, "department"} if "groups" in columns else set(columns)
        if columns[place] is None and _SECOND_CHOICES.get(spelling) not in taken:
            columns[place] = _SECOND_CHOICES.get(spelling)
    return [
        Heading(title.strip(), column, column is None and bool(_TELLING.search(spelling)))
        for title, column, spelling in zip(titles, columns, spellings, strict=True)
    ]


def _row(line: Line, headings: list[Heading], may_be_cut: bool) -> Row:
    number, cells = line
    filled = [(heading, _plain(cell)) for heading, cell in zip(headings, cells, strict=False) if _plain(cell)]
    is_long = any(map(str.strip, cells[len(headings) :]))
    return Row(
        number,
        {heading.column: cell for heading, cell in filled if heading.column and heading.column != IGNORED},
        {heading.title: cell for heading, cell in filled if heading.holds_rows},
        "the row has more cells than there are headings: quote cells with separators" if is_long else "",
        may_be_cut and any(heading.title for heading in headings[len(cells) :]),
    )


def _plain(cell: str) -> str:
    """Removes the marks that make a spreadsheet treat a number as text."""
    disguised = re.fullmatch(r"""="(.*)"|'(\d+)""", cell.strip())
    return (disguised[1] or disguised[2] or "") if disguised else cell.strip()
