"""Asks the recognizer a question and waits for its answer."""

import itertools
import queue
import threading
import time
from typing import Self, TypeVar

from shared.errors import Refusal
from shared.home import Home
from shared.messages.device_channel import DeviceChannel
from shared.messages.sealing import Welcome, identity_of
from shared.messages.staff import STAFF, Question, Refused, Reply, Request, Response, ToStaff
from shared.settings import read_settings

Expected = TypeVar("Expected", bound=Response)


class RecognizerDown(Refusal):
    pass


class RecognizerClient:
    """Connects commands and pages to the recognizer. It is a context manager, and any thread may ask."""

    def __init__(self, home: Home) -> None:
        self._channel = DeviceChannel(
            identity_of(home, read_settings(home).broker, STAFF), ToStaff, self._receive
        )
        self._numbers = itertools.count()
        self._waiting: dict[int, queue.SimpleQueue[Response]] = {}
        self._welcomed = threading.Condition()

    def __enter__(self) -> Self:
        self._channel.bus.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._channel.bus.stop()

    def ask(self, question: Question, expected: type[Expected], wait: float = 5.0) -> Expected:
        """Asks only once, because an unanswered unlock must not happen later."""
        self._greet(time.monotonic() + wait)
        number = next(self._numbers)
        answers = self._waiting[number] = queue.SimpleQueue()
        try:
            self._channel.send(Request(number, question))
            # The whole wait again, or a slow greeting could make us give up on what is still to be granted.
            response = answers.get(timeout=max(wait, 1.0))
        except queue.Empty:
            raise RecognizerDown("the recognizer did not answer in time") from None
        finally:
            del self._waiting[number]
        if isinstance(response, Refused):
            raise Refusal(response.why)
        assert isinstance(response, expected)
        return response

    def _greet(self, deadline: float) -> None:
        with self._welcomed:
            while time.monotonic() < deadline:
                self._channel.greet()
                if self._welcomed.wait(0.25):
                    return
        raise RecognizerDown("the recognizer is not running or cannot be reached: start `facegate run`")

    def _receive(self, message: Welcome | Reply) -> None:
        if isinstance(message, Welcome):
            with self._welcomed:
                self._welcomed.notify_all()
        elif answers := self._waiting.get(message.request):
            answers.put(message.response)
