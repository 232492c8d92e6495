"""Reads what a note or a cell says about someone's consent to face recognition."""

import re
from typing import Literal

from shared.store.names import unaccented

# "other" is a wording that only a person can judge, such as "signed form".
Reading = Literal["yes", "no", "undecided", "other"]

_YES = re.compile("yes|y|true|1|ja|j|oui|si|sim|ano|igen|evet|wahr|vrai|да|是|はい|예|نعم|✓|✔")
_NO = re.compile("no?|false|0|nein|non|nao|nee|nej|nie|ne[im]?|hayir|falsch|faux|нет|否|いいえ|아니요|لا")

_REFUSAL = re.compile(
    r"\b(declin|refus|withdr[ae]w|revok|revoc|reject|den(y|ied|ies)|object(s|ed|ion)|opt(ed|s)?[ -]?out"
    r"|disagree|cancel|rescind|expired|abgelehnt|widerruf|widerspr|verweiger|zuruckgez|retir[ae]|rechaz"
    r"|deneg|recus|revog|rifiut|negat[oa]|geweigerd|ingetrokken|odmow|wycofan)|拒绝|撤回|不同意|отказ"
)
_UNDECIDED = re.compile(
    r"\b(not|never|none|without|nicht|keine?|ohne|pas|sans|unsigned|pending|await\w*|waiting|outstanding|missing"
    r"|unknown|unsure|undecided|maybe|tb[acd]|todo|n/?a|null|nil|offen|ausstehend|pendiente|pendente|attente)\b"
    r"|\b(will|yet to|to be) (be )?(sign|agree|confirm|ask)|n't\b|\?|^#|^\W*$"
)
_NO_WITHIN = re.compile(r"\b(no|nein|non|nao)\b(?![.:]? ?\w*\d)")  # but "form no. 12" gives a number


def plain_answer(wording: str) -> Literal["yes", "no"] | None:
    text = unaccented(wording).strip(" .!")
    return "yes" if _YES.fullmatch(text) else "no" if _NO.fullmatch(text) else None


def reading_of(wording: str) -> Reading:
    text = unaccented(wording)
    if answer := plain_answer(wording):
        return answer
    if _REFUSAL.search(text) or text.startswith("no: "):
        return "no"
    return "undecided" if _UNDECIDED.search(text) or _NO_WITHIN.search(text) else "other"


def is_consent_note(note: str) -> bool:
    """Whether a note that staff wrote stands for consent. By writing it they confirm its wording."""
    return reading_of(note) in ("yes", "other")
