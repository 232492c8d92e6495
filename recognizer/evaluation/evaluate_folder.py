"""Decides which photos of a folder are enrolled, which are probes and which are strangers."""

import hashlib
import mimetypes
from dataclasses import dataclass
from pathlib import Path

from shared.errors import Refusal
from shared.store.names import folded
from shared.vision.read import MAX_PHOTO_BYTES, counting_order, files_under, is_system_file, read_photo

FOLDS = 4
ROLES = {
    "enroll": "enroll", "enrol": "enroll", "probes": "probes", "probe": "probes",
    "strangers": "strangers", "stranger": "strangers",
}  # fmt: skip

PhotosByPerson = dict[str, list[Path]]


@dataclass(frozen=True)
class TrialSite:
    """Says which photos one fold enrols, probes with, and shows as strangers."""

    enrolled: PhotosByPerson
    probes: PhotosByPerson
    strangers: list[Path]


@dataclass(frozen=True)
class Plan:
    folds: list[TrialSite]
    left_out: dict[Path, str]  # with the cause

    @property
    def probe_repeats(self) -> int:
        return max(1, len(self.folds) - 1)


def plan_for(folder: Path) -> Plan:
    """Takes enroll/, probes/ and strangers/ as they are; otherwise each sub-folder is a person."""
    roles = {ROLES[key]: one for one in folders_in(folder) if (key := one.name.lower()) in ROLES}
    left_out: dict[Path, str] = {}
    folds = [_given_fold(roles, left_out)] if roles else _rotating_folds(folder, left_out)
    if not any(photos for fold in folds for photos in fold.probes.values()):
        raise Refusal(
            f"{folder} leaves no photo to probe with: some people need two or more different photos"
        )
    return Plan(folds, left_out)


def _given_fold(roles: dict[str, Path], left_out: dict[Path, str]) -> TrialSite:
    if missing := sorted(set(ROLES.values()) - set(roles)):
        raise Refusal(
            f"{missing[0]}/ is missing: give enroll/, probes/ and strangers/, or only a folder per person"
        )
    seen: set[bytes] = set()
    enrolled = _people_in(roles["enroll"], seen, left_out)
    names = {_spelling(name): name for name in enrolled}
    probes: PhotosByPerson = {}
    for name, photos in _people_in(roles["probes"], seen, left_out).items():
        if _spelling(name) not in names:
            raise Refusal(
                f"{name} is in probes/ but not in enroll/: add photos there, or move them to strangers/"
            )
        probes.setdefault(names[_spelling(name)], []).extend(photos)
    for stranger in folders_in(roles["strangers"]):
        if _spelling(stranger.name) in names:
            raise Refusal(f"{stranger.name} is in both enroll/ and strangers/: keep one of the two")
    strangers = _distinct_photos(files_under([roles["strangers"]]), seen, left_out)
    if not strangers:
        raise Refusal("strangers/ holds no photos of its own: add some of people who are not enrolled")
    return TrialSite(enrolled, probes, strangers)


def _rotating_folds(folder: Path, left_out: dict[Path, str]) -> list[TrialSite]:
    """Each quarter of the people are strangers once. The rest enrol the first half of their photos."""
    people = _people_in(folder, set(), left_out)
    if len(people) < 2:
        raise Refusal(
            f"{folder} must hold a folder each for two or more people, or enroll/, probes/ and strangers/"
        )
    count = min(FOLDS, len(people))
    folds = [TrialSite({}, {}, []) for _ in range(count)]
    for position, (name, photos) in enumerate(people.items()):
        half = (len(photos) + 1) // 2
        for index, fold in enumerate(folds):
            if index == position * count // len(people):
                fold.strangers.extend(photos)
            else:
                fold.enrolled[name], fold.probes[name] = photos[:half], photos[half:]
    return folds


def _people_in(folder: Path, seen: set[bytes], left_out: dict[Path, str]) -> PhotosByPerson:
    for loose in sorted(folder.iterdir()):
        if not loose.is_dir() and not is_system_file(loose.name):
            left_out[loose] = "it is in no person's folder"
    people = {one.name: files_under([one]) for one in folders_in(folder)}
    return {name: _distinct_photos(files, seen, left_out) for name, files in people.items() if files}


def _distinct_photos(files: list[Path], seen: set[bytes], left_out: dict[Path, str]) -> list[Path]:
    """Leaves out copies, which would improve the result, and videos, which would count as misses."""
    kept = []
    for file in files:
        if cause := _why_no_photo(file):
            left_out[file] = cause
        elif (digest := _digest_of(file)) in seen:
            left_out[file] = "it is a copy of another photo"
        else:
            seen.add(digest)
            kept.append(file)
    return kept


def _why_no_photo(file: Path) -> str | None:
    """Trusts a file that is named like a photo, so that it is decoded only once."""
    try:
        if not (mimetypes.guess_type(file)[0] or "").startswith("image/"):
            read_photo(file)
    except Refusal as refusal:
        return str(refusal)
    return None


def _digest_of(file: Path) -> bytes:
    """Treats an unreadable file as unique. It is refused later."""
    try:
        usable = file.is_file() and 0 < file.stat().st_size <= MAX_PHOTO_BYTES
        return hashlib.sha256(file.read_bytes()).digest() if usable else bytes(file)
    except OSError:
        return bytes(file)


def folders_in(folder: Path) -> list[Path]:
    folders = (one for one in folder.iterdir() if one.is_dir() and not is_system_file(one.name))
    return sorted(folders, key=counting_order)


def _spelling(name: str) -> str:
    return folded(name.replace("_", " "))
