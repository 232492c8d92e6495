"""Finds the photos that a door would not take for the person whom the others show."""

from collections.abc import Sequence

from recognizer.describe.description import Description
from recognizer.match.likeness import plain_similarities
from recognizer.match.matcher import Matcher
from recognizer.match.model import shipped_model
from recognizer.match.sample import Sample


def unmatched(
    new: Sequence[Description], enrolled: Sequence[Description], false_grant_rate: float
) -> list[int]:
    """Returns the places of the new faces that a door would not match to the person's other faces.

    With no enrolled face, the person is whoever most new faces show. If nobody leads, all are returned.
    """
    # The built-in features match hardly any two photos from different days, so they cannot judge this.
    if not new or new[0].feature_set != "learned" or len(new) + len(enrolled) < 2:
        return []
    matched = _matched(enrolled, new, false_grant_rate) if enrolled else _leading_group(new, false_grant_rate)
    return [place for place in range(len(new)) if place not in matched]


def _leading_group(faces: Sequence[Description], rate: float) -> set[int]:
    groups: list[set[int]] = []
    for seed in map(int, (-plain_similarities(faces).sum(axis=1)).argsort()):
        if not any(seed in group for group in groups):
            groups.append({seed} | _matched([faces[seed]], faces, rate))
            if 2 * len(groups[-1]) > len(faces):
                return groups[-1]
    first, second, *_ = sorted(groups, key=len, reverse=True)
    if len(first) > len(second):
        return first
    return _matched_to_the_other_two(faces, rate) if len(faces) == 3 else set()


def _matched_to_the_other_two(faces: Sequence[Description], rate: float) -> set[int]:
    """One photo is a poor template, so three true photos may not match in pairs.

    Four photos are not judged this way, because two look-alikes with two photos each would pass.
    """
    others = ([*faces[:place], *faces[place + 1 :]] for place in range(3))
    matched = {place for place, known in enumerate(others) if _matched(known, [faces[place]], rate)}
    return matched if len(matched) > 1 else set()


def _matched(known: Sequence[Description], faces: Sequence[Description], rate: float) -> set[int]:
    """Each face that matches joins the template, which may then match more."""
    matched: set[int] = set()
    while waiting := set(range(len(faces))) - matched:
        joined = [
            *known,
            *(faces[place] for place in matched if all(faces[place] is not one for one in known)),
        ]
        samples = [Sample(number, 1, face, "enrolment", 0.0) for number, face in enumerate(joined, start=1)]
        door = Matcher(shipped_model("learned"), samples, rate)
        if not (more := {place for place in waiting if door.match(faces[place]).accepted}):
            break
        matched |= more
    return matched
