"""Runs training in a process of its own, so that it can neither stall nor crash the doors."""

import subprocess
import sys

from filelock import Timeout

from shared.errors import Refusal
from shared.operations.models import start_training
from shared.store.database import Store
from shared.store.site import models

ALREADY_RUNNING = "training is already running"


class TrainingChild:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, actor: str) -> None:
        self.look_after()
        if self._is_running():
            raise Refusal(ALREADY_RUNNING)
        run = start_training(self._store, None, actor)
        job = [sys.executable, "-P", "-m", "recognizer.training.job", str(self._store.home.path), str(run.id)]
        try:
            # In a session of its own, Ctrl-C reaches it only through `stop`.
            self._process = subprocess.Popen(job, stdin=subprocess.DEVNULL, start_new_session=True)
        except OSError as error:
            raise Refusal(f"training cannot be started: {error}") from error

    def look_after(self) -> None:
        """Marks a run as failed once the process that ran it has died, whoever started it."""
        if (self._process and self._process.poll() is None) or not self._is_running():
            return
        try:
            with self._store.home.lock("training", wait=0):
                models.fail_unfinished_runs(self._store)
        except Timeout:
            return

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _is_running(self) -> bool:
        return models.unfinished_run(self._store) is not None
