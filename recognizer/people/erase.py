"""Gives erasure what only the recognizer can: finding a person's face in pictures that carry no name."""

from recognizer.people.enrol import enrolled_samples, recognizer_of
from recognizer.people.stored_faces import readable
from shared.operations.erasure import Erased, FaceTest, erase_people
from shared.store.database import Store
from shared.store.site.settings import read_site


def erase_person(store: Store, person: int, actor: str, face_only: bool = False) -> Erased:
    return erase_people(store, [person], face_search, actor, face_only)


def face_search(store: Store, person: int) -> FaceTest | None:
    """Finds visits that a door would take for them, such as those from before they enrolled."""
    faces = enrolled_samples(store, read_site(store).features_in_use or "built-in", person)
    if not faces:
        return None
    is_theirs = recognizer_of(faces)
    # A damaged record could show anyone, and is of no use.
    return lambda stored: (description := readable(stored)) is None or is_theirs(description)
