"""Restores as the command does."""

from recognizer.people.erase import face_search
from shared.operations import restore as operation


def restore(home, file, **options):
    return operation.restore(home, file, face_search, "test", **options)
