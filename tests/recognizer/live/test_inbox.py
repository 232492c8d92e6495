import heapq
import random

import pytest

from recognizer.live.inbox import (
    FACES_PER_DOOR,
    PATIENCE_SECONDS,
    ROUND_SECONDS,
    Inbox,
    TrackKey,
    WaitingFace,
)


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


def test_a_visit_under_way_goes_first_but_only_one_of_each_door():
    inbox = Inbox()
    inbox.put(face(1, 1))
    inbox.put(face(2, 1), under_way=True)
    inbox.put(face(2, 2), under_way=True)
    assert [inbox.take().key.door for _ in range(3)] == [2, 1, 2]


def test_a_closed_inbox_gives_no_face():
    inbox = Inbox()
    inbox.put(face(1, 1))
    inbox.close()
    assert inbox.take() is None


@pytest.mark.parametrize(
    ("waited", "first"), [(PATIENCE_SECONDS / 2, 1), (PATIENCE_SECONDS + 0.1, 2), (ROUND_SECONDS + 0.1, 1)]
)
def test_a_face_that_has_waited_long_steps_back_and_later_gets_another_chance(waited, first):
    now = 0.0
    inbox = Inbox(lambda: now)
    inbox.put(face(1, 1))
    now = waited
    inbox.put(face(1, 1))
    inbox.put(face(2, 1))
    assert inbox.take().key.door == first


def test_the_face_of_someone_who_left_is_dropped_only_if_it_has_waited_long():
    now = 0.0
    inbox = Inbox(lambda: now)
    inbox.put(face(1, 1))
    now = PATIENCE_SECONDS + 0.1
    inbox.put(face(2, 1))
    for door in 1, 2, 3:
        inbox.give_up(face(door, 1).key)
    assert (inbox.shed, inbox.take().key.door) == (1, 2)


def finished_per_second(rate, seconds=30, frames=5, cost=0.01):
    """Simulates one describer. A camera resends after 0.5 s, and a person gives up after 3 s."""
    now, chance, finished = 0.0, random.Random(rate), 0
    inbox = Inbox(lambda: now)
    began = sorted(chance.uniform(0, seconds) for _ in range(rate * seconds))
    sends, described, waiting = [(at, door, 0) for door, at in enumerate(began)], [0] * len(began), set()
    while now < seconds:
        while sends and sends[0][0] <= now:
            _, door, number = heapq.heappop(sends)
            if number == described[door] and now - began[door] < 3:
                inbox.put(face(door, 1), under_way=number > 0)
                waiting.add(door)
                heapq.heappush(sends, (now + 0.5, door, number))
        now += cost
        if waiting:
            waiting.remove(door := inbox.take().key.door)
            described[door] += 1
            if described[door] < frames:
                heapq.heappush(sends, (now + 0.1 - cost, door, described[door]))
            elif now - began[door] < 3:
                finished += 1
            shed_those_who_left(inbox, waiting, began, now)
    return finished / seconds


def shed_those_who_left(inbox, waiting, began, now):
    for door in [door for door in waiting if now - began[door] > 3]:
        shed = inbox.shed
        inbox.give_up(face(door, 1).key)
        if inbox.shed > shed:
            waiting.remove(door)


@pytest.mark.parametrize("times_capacity", [2, 3])
def test_far_past_its_capacity_nearly_as_many_visits_are_finished(times_capacity):
    assert finished_per_second(20 * times_capacity) >= 0.9 * 20
