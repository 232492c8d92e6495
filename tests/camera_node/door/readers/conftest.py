import time

import pytest
from sites import wait_for

from camera_node.door.readers.running import RunningReaders


class ReaderBench(RunningReaders):
    def __init__(self):
        self.codes, self.notices = [], []
        super().__init__(
            lambda code: self.codes.append((code.kind, code.value)), self.notices.append, time.time
        )

    def reaches(self, state, reader=1):
        wait_for(lambda: self.states[reader] == state)

    def told(self):
        return [notice.kind for notice in self.notices]


@pytest.fixture
def bench():
    running = ReaderBench()
    yield running
    running.configure([])
