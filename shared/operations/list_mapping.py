"""Keeps what the administrator says that a staff list's headings and values mean."""

import re

from shared.consent import is_consent_note
from shared.errors import Refusal
from shared.store.database import Store
from shared.store.log import audit
from shared.store.names import LONGEST_NAME, folded
from shared.store.people.imports import ListMapping, read_list_mapping, write_list_mapping

IGNORED = "ignored"
COLUMNS = (
    "staff id", "name", "first name", "last name", "groups", "department", "starts", "ends", "status",
    "suspended", "badge", "consent", "declines face", "photos", IGNORED,
)  # fmt: skip
# What a heading, or a value in each column, can mean. With no choices, it means the name of a group.
MEANINGS: dict[str, tuple[str, ...]] = {
    "column": COLUMNS,
    "status": ("active", "inactive"),
    "consent": ("yes", "no"),
    "suspended": ("yes", "no"),
    "declines face": ("yes", "no"),
    "groups": (),
    "department": (),
}
_DATE = re.compile(r"\b(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})\b")


def source_key(text: str) -> str:
    """Returns a heading or value as the mapping holds it. Wordings that differ only by a date are one."""
    return _DATE.sub("(date)", folded(text))


def merged_mapping(kept: ListMapping, answers: ListMapping) -> ListMapping:
    """Returns the mapping with the answers applied. An empty meaning forgets an earlier answer."""
    merged = {subject: dict(meanings) for subject, meanings in kept.items()}
    for typed_subject, meanings in answers.items():
        if (subject := folded(typed_subject)) not in MEANINGS:
            raise Refusal(f'"{typed_subject}" cannot be mapped: choose from {", ".join(MEANINGS)}')
        for source, meaning in meanings.items():
            merged.setdefault(subject, {}).pop(source_key(source), None)
            if meaning.strip():
                merged[subject][source_key(source)] = _checked(subject, source, meaning.strip())
    return {subject: meanings for subject, meanings in merged.items() if meanings}


def change_list_mapping(store: Store, answers: ListMapping, actor: str) -> ListMapping:
    with store.write():
        before = read_list_mapping(store)
        after = merged_mapping(before, answers)
        if after != before:
            write_list_mapping(store, after)
            keys = _audited(before) | _audited(after)
            old, new = ({key: _audited(mapping).get(key) for key in keys} for mapping in (before, after))
            audit.record(
                store, actor, "changed", "site", detail=f"staff lists, {audit.differences(old, new)}"
            )
    return after


def _checked(subject: str, source: str, meaning: str) -> str:
    choices = MEANINGS[subject]
    if not choices:
        return meaning[:LONGEST_NAME]
    if (chosen := folded(meaning).replace("_", " ")) not in choices:
        raise Refusal(f'"{source}" cannot mean "{meaning}": choose from {", ".join(choices)}')
    if (subject, chosen) == ("consent", "yes") and not is_consent_note(source):
        raise Refusal(f'"{source}" reads as a refusal or as no answer, so it cannot stand for consent')
    return chosen


def _audited(mapping: ListMapping) -> dict[str, object]:
    """A wording of consent may hold someone's name, so those are only counted."""
    meanings: dict[str, object] = {
        f'{subject} "{source}"': meaning
        for subject in mapping.keys() - {"consent"}
        for source, meaning in mapping[subject].items()
    }
    answers = list(mapping.get("consent", {}).values())
    return meanings | {f"wordings of consent that mean {one}": answers.count(one) for one in ("yes", "no")}
