"""Importing people from a staff list, and the mapping that explains its headings and values."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO, get_args

import click

from facegate.cli.options import with_options
from facegate.cli.output import (
    COMMAND_LINE,
    current_store,
    emit,
    emit_table,
    give_way_to_doors,
    json_option,
    progress,
)
from recognizer.importing.report import Confirmation, ImportOptions, ImportReport, RowOutcome
from recognizer.importing.run import import_people
from recognizer.importing.sheet import UnknownHeadings
from recognizer.importing.table import MOST_BYTES
from shared.counting import counted
from shared.errors import Refusal
from shared.operations.list_mapping import MEANINGS, change_list_mapping
from shared.store.people.imports import ListMapping

_MOST_QUESTIONS = 20

_mapping_options = with_options(
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="HEADING=COLUMN",
        help='Such as "Personalnummer=staff id".',
    ),
    click.option(
        "--value",
        "values",
        multiple=True,
        metavar="COLUMN:VALUE=MEANING",
        help='Such as "consent:signed form=yes".',
    ),
    json_option,
)


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--photos", type=Path, metavar="FOLDER", help="Named by staff id, or in the photos column.")
@click.option("--consent", default="", metavar="NOTE", help="For new people whose row has no consent.")
@click.option("--commit", is_flag=True, help="Make the changes. Without it they are only shown.")
@click.option("--encoding", default="", help="Of a CSV file that is not Unicode, such as windows-1250.")
@click.option("--suspend-missing", is_flag=True, help="Suspend everyone with a staff id that the list lacks.")
@click.option(
    "--most-missing", type=click.IntRange(0), metavar="N", help="Suspend up to N. Default: a tenth."
)
@click.option("--give-back", multiple=True, metavar="ID", help="This row may give back what was taken away.")
@click.option(
    "--corrected", multiple=True, metavar="ID", help="This row corrects someone's name or staff id."
)
@click.option(
    "--new-person", multiple=True, metavar="ID", help="This row is not the person of the same name."
)
@click.option(
    "--same-person", multiple=True, metavar="ID", help="This row's held photos do show that person."
)
@_mapping_options
def import_list(
    file: BinaryIO,
    photos: Path | None,
    columns: Sequence[str],
    values: Sequence[str],
    as_json: bool,
    **given: Any,
) -> None:
    """Add and update people from a staff list, in CSV or .xlsx.

    It needs a staff id and a name, and may have groups, department, starts, ends, status, badge, suspended,
    declines face, consent and photos. What --column and --value say is kept with --commit. Exits 1 if
    a row is held or has an error.
    """
    confirmed = {kind: given.pop(kind) for kind in get_args(Confirmation)}
    options = ImportOptions(mapping=_answers(columns, values), confirmed=confirmed, **given)
    table, store = file.read(MOST_BYTES + 1), current_store()
    give_way_to_doors(store.home)
    try:
        report = import_people(
            store, table, photos, options, COMMAND_LINE, lambda rows: progress(rows, "Reading")
        )
    except UnknownHeadings as unknown:
        raise Refusal(f'{unknown}, with --column "HEADING=COLUMN"') from unknown
    for row in report.rows if as_json else report.rows_by_urgency:
        if as_json or row.action != "unchanged" or row.problems or row.asks or row.kept or row.face_stopped:
            emit(as_json, asdict(row), _row_text(row))
    _report_rest(as_json, report, options)
    if not as_json:
        click.echo(_summary(report, options))
    if left_out := [row for row in report.rows if row.action in ("error", "held")]:
        first = left_out[0]
        raise Refusal(
            f"{counted(len(left_out), 'row')} left out, first line {first.line}: {first.problems[0]}"
        )
    if options.suspend_missing and report.why_not_suspended:
        raise Refusal(
            f"nobody missing was suspended: {report.why_not_suspended}."
            f" If the list is right, add --most-missing {len(report.leavers)}"
        )


@click.command("import-mapping")
@_mapping_options
def import_mapping(columns: Sequence[str], values: Sequence[str], as_json: bool) -> None:
    """Show or change what a staff list's headings and values mean. Nothing after "=" forgets one."""
    mapping = change_list_mapping(current_store(), _answers(columns, values), COMMAND_LINE)
    records = [
        {"subject": subject, "in_the_list": source, "means": meaning}
        for subject, meanings in mapping.items()
        for source, meaning in meanings.items()
    ]
    emit_table(as_json, records, "Nothing is mapped.")


def _answers(columns: Sequence[str], values: Sequence[str]) -> ListMapping:
    answers: ListMapping = {}
    for typed in [*(f"column:{column}" for column in columns), *values]:
        subject, _, rest = typed.partition(":")
        source, equals, meaning = rest.rpartition("=")
        if not equals:
            raise Refusal(
                f'"{typed.removeprefix("column:")}" will not do: write it like --column "Nr=staff id"'
                ' or --value "status:On leave=inactive"'
            )
        answers.setdefault(subject, {})[source] = meaning
    return answers


def _row_text(row: RowOutcome) -> str:
    details = row.changes + row.problems
    if row.kept:
        details.append(f"left as staff set it: {', '.join(row.kept)}")
    action = "update, with more access," if row.action == "update" and row.widens else row.action
    lines = [f"Line {row.line}: {action} {row.name} ({row.staff_id}): {'; '.join(details)}".rstrip(": ")]
    lines += [
        f"  Only with --{kind.replace('_', '-')} {shlex.quote(row.staff_id)}: {what}"
        for kind, what in row.asks.items()
        if kind not in row.confirmed
    ]
    if row.face_stopped:
        lines.append(f"  Their face is still stored. To erase it: facegate erase '#{row.person}' --face-only")
    return "\n".join(lines)


def _report_rest(as_json: bool, report: ImportReport, options: ImportOptions) -> None:
    fate = "left as they are"
    if report.leavers_suspended:
        fate = "suspended" if options.commit else "to suspend"
    for leaver in report.leavers:
        record = {"staff_id": leaver.staff_id, "name": leaver.name, "action": "leaver"}
        text = f"Not in the list, and {fate}: {leaver.name} ({leaver.staff_id})"
        emit(as_json, record | {"suspended": bool(report.leavers_suspended)}, text)
    for group in report.new_groups:
        emit(as_json, {"new_group": group}, f"New group, which opens no door until a rule says so: {group}")
    for photo in report.unused_photos:
        emit(as_json, {"unused_photo": photo}, f"Photo that matched nobody: {photo}")
    for heading in report.headings:
        if heading.holds_rows:
            option = shlex.quote(f"{heading.title}=status")
            text = f"Column that holds rows: add --column {option}, or =ends, =consent or =ignored"
            emit(as_json, {"ignored_column": heading.title, "holds_rows": True}, text)
        elif heading.column is None:
            emit(as_json, {"ignored_column": heading.title}, f"Column ignored: {heading.title}")
    unanswered = [one for one in report.values if one.meaning is None]
    for question in unanswered if as_json else unanswered[:_MOST_QUESTIONS]:
        yes, no = MEANINGS[question.column]
        option = shlex.quote(f"{question.column}:{question.value}={yes}")
        text = (
            f"Value with no meaning yet, in {counted(question.rows, 'row')}: add --value {option}, or ={no}"
        )
        emit(
            as_json,
            {"unmapped_value": question.value, "column": question.column, "rows": question.rows},
            text,
        )
    for note in report.notes:
        emit(as_json, {"note": note}, f"Note: {note}")


def _summary(report: ImportReport, options: ImportOptions) -> str:
    counts = report.counts
    added, updated, suspended = (
        ("added", "updated", "suspended") if options.commit else ("to add", "to update", "to suspend")
    )
    parts = [f"{counts['add']} {added}", f"{counts['update']} {updated}", f"{counts['unchanged']} unchanged"]
    others = {
        "held": counts["held"],
        "with an error": counts["error"],
        f"missing {suspended}": report.leavers_suspended,
    }
    parts += [f"{count} {what}" for what, count in others.items() if count]
    return ", ".join(parts) + ("." if options.commit else ". Nothing is saved until you add --commit.")
