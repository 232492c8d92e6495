"""A stored face of a person, as matching and training see it."""

from dataclasses import dataclass

from recognizer.describe.description import Description
from shared.store.people.samples import Origin


@dataclass(frozen=True)
class Sample:
    """A sample never comes from the door's own grants, because nothing may be learned from them.

    "rejected" means that staff said "not this person", so `person` is who the face is not.
    """

    id: int
    person: int
    description: Description
    origin: Origin
    taken_at: float
