from recognizer.live.inbox import FACES_PER_DOOR, Inbox, TrackKey, WaitingFace


def face(door, track, taken=0.0):
    return WaitingFace(TrackKey(door, "node", track), None, taken)


def test_only_a_tracks_newest_face_waits():
    inbox = Inbox()
    for taken in range(100):
        inbox.put(face(1, 1, taken))
    assert (inbox.take().taken, inbox.shed) == (99, 99)


def test_a_flooding_door_gets_one_turn_like_any_other_and_a_bounded_share_of_memory():
    inbox = Inbox()
    for track in range(1000):
        inbox.put(face(1, track))
    inbox.put(face(2, 1))
    inbox.put(face(3, 1))
    assert [inbox.take().key.door for _ in range(4)] == [1, 2, 3, 1]
    assert inbox.shed == 1000 - FACES_PER_DOOR


def test_a_favoured_face_goes_first_and_a_closed_inbox_gives_none():
    inbox = Inbox()
    inbox.put(face(1, 1))
    inbox.put(face(2, 1), ahead=True)
    assert inbox.take().key.door == 2
    inbox.close()
    assert inbox.take() is None
