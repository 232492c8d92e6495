import numpy as np

from recognizer.evaluation.orl import PEOPLE, PHOTOS_EACH, orl_photo


def test_all_photos_are_there_and_differ():
    photos = [orl_photo(person + 1, photo + 1) for person in range(PEOPLE) for photo in range(PHOTOS_EACH)]
    assert {photo.shape for photo in photos} == {(112, 92)}
    assert len({photo.tobytes() for photo in photos}) == 400
    # A lost or added byte would shift every later row sideways and wrap the last column around.
    assert max(np.abs(np.diff(photo.astype(int), axis=0)).mean() for photo in photos) < 14
