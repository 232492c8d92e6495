import threading
from types import SimpleNamespace

from enrolled import change
from sites import KNOWN, orl_face, wait_for

from recognizer.live import overload
from recognizer.live.overload import WINDOW_SECONDS, WINDOWS_TO_END, OverloadWatch
from recognizer.live.tasks import MOST_SIGHTS, MOST_TASKS, Tasks
from recognizer.live.visits import Visits
from shared.messages.node import CodeShown, Face, Unlock
from shared.reasons import Reason

QUIET, WELL, BEHIND = (0, 0), (1, 50), (20, 50)  # the faces of one window that were late, and in time


def noted_after(windows):
    noted = []
    watch = OverloadWatch(SimpleNamespace(note=noted.append), 0.0)
    for number, (late, in_time) in enumerate(windows, 1):
        for age in [2.0] * late + [0.1] * in_time:
            watch.count_judged(age)
        watch.keep_up(0, number * WINDOW_SECONDS)
    return [(event.reason, event.alarm) for event in noted]


def test_bursts_raise_no_alarm():
    assert noted_after([BEHIND, WELL] * 20) == []


def test_a_lasting_overload_raises_one_alarm_and_its_end_is_logged():
    began, ended = (Reason.OVERLOAD, True), (Reason.OVERLOAD_ENDED, False)
    assert noted_after([BEHIND] * 5 + [WELL] * (WINDOWS_TO_END - 1) + [BEHIND]) == [began]
    assert noted_after([BEHIND] * 2 + [QUIET] * WINDOWS_TO_END + [BEHIND] * 2) == [began, ended, began]


def test_a_starved_server_at_a_quiet_door_raises_the_alarm_too():
    assert noted_after([(4, 0), QUIET, QUIET, (4, 1)]) == [(Reason.OVERLOAD, True)]


def test_a_running_recognizer_raises_the_alarm_for_faces_that_it_drops(site, monkeypatch):
    monkeypatch.setattr(overload, "WINDOW_SECONDS", 0.0)
    monkeypatch.setattr(overload, "FEWEST_LATE", 1)

    def alarms_after_stale_faces():
        site.node.channel.send(Face(1, orl_face(*KNOWN).crop, waited=5.0))
        return site.events(Reason.OVERLOAD)

    [alarm] = wait_for(alarms_after_stale_faces)
    assert (alarm.alarm, alarm.door) == (True, None)


def test_a_badge_is_decided_ahead_of_the_faces_that_wait(site, anne, monkeypatch):
    change(site.store, anne, badge="8099455")
    turns, seen, queued = threading.Semaphore(0), [], []
    monkeypatch.setattr(Visits, "see", lambda *_: (seen.append(1), turns.acquire(timeout=60)))
    put = Tasks.put
    monkeypatch.setattr(Tasks, "put", lambda *given, **how: (put(*given, **how), queued.append(given[1])))

    def count(name):
        return sum(task.func.__name__ == name for task in queued)

    try:
        for track in range(3):
            site.node.channel.send(Face(track, orl_face(*KNOWN).crop))
        wait_for(lambda: seen and count("_see") == 3)
        site.node.channel.send(CodeShown("badge", "8099455", reader=1))
        wait_for(lambda: count("_enter_code"))
        turns.release()
        wait_for(lambda: site.node.told(Unlock))
        assert len(seen) < 3
    finally:
        turns.release(3)


def test_a_flood_of_one_kind_of_task_is_dropped_and_leaves_room_for_the_other():
    tasks = Tasks()
    for _ in range(MOST_TASKS + 5):
        tasks.put("face", urgent=False)
    tasks.put("badge")
    assert (tasks.dropped, tasks.take(0), tasks.take(0)) == (5, "badge", "face")


def test_describers_pause_until_their_results_are_taken():
    tasks = Tasks()
    for _ in range(MOST_SIGHTS):
        tasks.put("face", urgent=False)
    describer = threading.Thread(target=tasks.wait_for_room, args=[60])
    describer.start()
    describer.join(0.05)
    assert describer.is_alive()
    tasks.take(0)
    describer.join(30)
    assert not describer.is_alive()
