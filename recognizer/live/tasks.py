"""The work of the thread that decides. Badges, staff and the doors' own messages go ahead of faces."""

import threading
from collections import deque
from collections.abc import Callable

Task = Callable[[], object]

MOST_TASKS = 2000  # of each kind
MOST_SIGHTS = 2  # the describers pause while this many of their results wait, so delay cannot build up


class Tasks:
    def __init__(self) -> None:
        self.dropped = 0
        self._urgent: deque[Task] = deque()
        self._for_faces: deque[Task] = deque()
        self._lock = threading.Lock()
        self._has_work, self._has_room = threading.Condition(self._lock), threading.Condition(self._lock)

    def put(self, task: Task, urgent: bool = True) -> None:
        """Never waits. The task is dropped if too many of its kind wait."""
        with self._lock:
            tasks = self._urgent if urgent else self._for_faces
            if len(tasks) >= MOST_TASKS:
                self.dropped += 1
                return
            tasks.append(task)
            self._has_work.notify()

    def wait_for_room(self, seconds: float) -> None:
        with self._lock:
            self._has_room.wait_for(lambda: len(self._for_faces) < MOST_SIGHTS, seconds)

    def take(self, seconds: float) -> Task | None:
        """Returns None if no task came within these seconds."""
        with self._lock:
            if not self._has_work.wait_for(lambda: self._urgent or self._for_faces, seconds):
                return None
            if self._urgent:
                return self._urgent.popleft()
            self._has_room.notify()
            return self._for_faces.popleft()
