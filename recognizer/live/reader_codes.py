"""Hashes the cards and PINs that readers send. Hashing is slow on purpose, so it has a thread of its own."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from recognizer.live.unlocker import LATEST_SECONDS
from shared.home import Home
from shared.messages.node import CodeShown
from shared.messages.staff import EnterCode
from shared.store.people.credentials import digests_for
from shared.store.site.doors import Node


class ReaderCodes:
    """`on_code` gets the hashed code, when it was sent, and the node's id."""

    def __init__(self, home: Home, on_code: Callable[[EnterCode, float, str], None]) -> None:
        self._home, self._on_code = home, on_code
        self._hasher = ThreadPoolExecutor(1, "codes")

    def put(self, node: Node, code: CodeShown, sent: float) -> None:
        self._hasher.submit(self._hash, node, code, sent)

    def stop(self) -> None:
        self._hasher.shutdown(cancel_futures=True)

    def _hash(self, node: Node, code: CodeShown, sent: float) -> None:
        if time.monotonic() - sent < LATEST_SECONDS:  # a flood is shed, and never worked through
            digests = digests_for(self._home, code.kind, code.value)
            card = code.value if code.kind == "badge" else ""
            entered = EnterCode(node.door, code.kind, digests, code.reader_name, card=card)
            self._on_code(entered, sent, node.id)
