"""Reads what was typed into a form or a link, or refuses it by its label."""

import re
from datetime import date, datetime
from typing import Any, TypeVar

import msgspec
from flask import request
from werkzeug.datastructures import FileStorage

from dashboard.context import current_site, current_store
from shared.dates import parse_day, parse_moment
from shared.errors import Refusal
from shared.operations.edits import Edit
from shared.store.people.people import Person, pick_person

Value = TypeVar("Value")


def edit(**values: Any) -> Edit:
    """Pairs the values that were read from a form with those that it showed: see `ui.shown`."""
    try:
        return Edit(values, msgspec.json.decode(text("shown") or "{}", type=dict[str, Any]))
    except msgspec.DecodeError as error:
        raise Refusal("this page is out of date: reload it and try again") from error


def text(name: str) -> str:
    return request.values.get(name, "").strip()


def ticked(name: str) -> bool:
    return bool(text(name))


def required(name: str, kind: type[Value]) -> Value:
    value: Value = _converted(name, text(name), kind)
    return value


def optional(name: str, kind: type[Value]) -> Value | None:
    return required(name, kind) if text(name) else None


def choice(name: str, choices: tuple[Value, ...]) -> Value:
    for one in choices:
        if str(one) == text(name):
            return one
    raise Refusal(f"choose the {name.replace('_', ' ')}")


def numbers(name: str) -> list[int]:
    return [_converted(name, typed, int) for typed in request.values.getlist(name)]


def day(name: str) -> date | None:
    return parse_day(text(name)) if text(name) else None


def moment(name: str) -> float | None:
    """Reads a date and time in the site's time zone."""
    return parse_moment(text(name), datetime.now(current_site().zone)).timestamp() if text(name) else None


def person(name: str) -> Person:
    """Finds a person by name or staff id, or by the number that ends a suggestion."""
    numbered = re.search(r" (#\d+)$", text(name))
    return pick_person(current_store(), numbered[1] if numbered else text(name), partly=True)


def files(name: str) -> list[FileStorage]:
    return [file for file in request.files.getlist(name) if file.filename]


def _converted(name: str, typed: str, kind: Any) -> Any:
    try:
        return msgspec.convert(typed, kind, strict=False)
    except msgspec.ValidationError as error:
        label = name.replace("_", " ")
        cause = f'"{typed[:80]}" will not do for the {label}: {str(error).lower()}'
        raise Refusal(cause if typed else f"the {label} is needed") from error
