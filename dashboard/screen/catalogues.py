"""Reads the door screen's gettext catalogues. The page gets them all, so a visitor can switch at once."""

from functools import cache
from importlib.resources import files
from typing import TypedDict

from babel import Locale
from babel.messages.pofile import read_po

from shared.languages import LANGUAGES


class Catalogue(TypedDict):
    name: str
    direction: str
    texts: dict[str, str]


@cache
def catalogues() -> dict[str, Catalogue]:
    return {
        code: Catalogue(name=name, direction=Locale(code).text_direction, texts=_texts(code))
        for code, name in LANGUAGES.items()
    }


def _texts(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    with (files("dashboard.screen") / "translations" / f"{language}.po").open("rb") as file:
        return {str(one.id): str(one.string) for one in read_po(file) if one.id and one.string}
