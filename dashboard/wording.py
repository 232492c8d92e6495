"""Formats times, numbers and messages for pages. Times are in the site's zone."""

import time
from collections.abc import Iterable
from datetime import date

from markupsafe import Markup

from dashboard.context import current_site
from shared.counting import counted
from shared.store.names import Named


def capital(text: object) -> str:
    """Unlike `capitalize`, leaves "PIN" and names alone, and does not make Ω of ω."""
    text = str(text)
    return text[:1].upper() + text[1:] if text[:1].isascii() else text


def sentence(text: object) -> str:
    return capital(text).rstrip(".") + "."


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def when(at: float, exact: bool = False) -> Markup:
    """Formats a time briefly. It leaves out today's date and the present year."""
    moment, today = current_site().local(at), current_site().local(time.time()).date()
    full = f"{moment:%a} {day(moment)}, {moment:%H:%M:%S %Z}"
    if exact:
        text = full
    elif moment.date() == today:
        text = f"{moment:%H:%M:%S}"
    else:
        text = f"{day(moment).removesuffix(f' {today.year}')}, {moment:%H:%M}"
    stamp = moment.isoformat(timespec="seconds")
    return Markup('<time datetime="{}" title="{}">{}</time>').format(stamp, full, text)


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def options(things: Iterable[Named]) -> list[tuple[int | str, str]]:
    return [(thing.id, thing.name) for thing in things]


FILTERS = (capital, sentence, day, when, counted, score)
