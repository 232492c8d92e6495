"""Reads what was typed into a form or a link, or refuses it by its label."""

from typing import Any, TypeVar

import msgspec
from flask import request

from shared.errors import Refusal

Value = TypeVar("Value")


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


def _converted(name: str, typed: str, kind: Any) -> Any:
    try:
        return msgspec.convert(typed, kind, strict=False)
    except msgspec.ValidationError as error:
        label = name.replace("_", " ")
        raise Refusal(f'"{typed[:80]}" will not do for {label}' if typed else f"{label} is needed") from error
