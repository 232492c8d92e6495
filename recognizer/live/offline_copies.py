"""Keeps each offline door's node supplied with its copy, and records which copy each node has."""

import hashlib
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from recognizer.live.server_channel import ServerChannel
from shared.home import Home
from shared.messages.offline import PART_BYTES, CopyOffer, CopyPart, CopyRequest
from shared.operations.door_copies import copy_of, decides_offline
from shared.store.database import Store
from shared.store.log import audit, entries
from shared.store.maintenance.clock import doubted_since
from shared.store.site import readers
from shared.store.site.doors import Node, all_doors
from shared.store.site.lockdown import locked_down
from shared.store.site.readers import CopyRecord

RECORD_SECONDS = 60.0  # a copy's expiry is recorded this much late, so that it is seldom written
REST_FACTOR = 4  # in a bulk import, making copies takes at most a fifth of a core
MOST_GUESSES = 500


class _Packed(NamedTuple):
    content: bytes
    digest: str
    hours: int

    @property
    def parts(self) -> int:
        return math.ceil(len(self.content) / PART_BYTES)


class _Copies(NamedTuple):
    revision: int
    by_node: dict[str, _Packed]
    seconds: float  # that it took to make them


class OfflineCopies:
    """Copies are made on another thread, since one with 10,000 cards would hold up the doors."""

    def __init__(self, store: Store, channel: ServerChannel) -> None:
        self._store, self._channel = store, channel
        self._maker = ThreadPoolExecutor(1, "copies")
        self._making: Future[_Copies] | None = None
        self._copies: _Copies | None = None
        self._made_from: object = None
        self._rest_until = 0.0

    def keep_up(self, now: float) -> None:
        if self._making and self._making.done():
            making, self._making = self._making, None
            made_from, self._made_from = self._made_from, None  # after a failure, it is made again
            self._take(making.result(), now)
            self._made_from = made_from
        state = audit.revision(self._store), locked_down(self._store.home), datetime.now(UTC).year
        if state != self._made_from and not self._making and now >= self._rest_until:
            self._made_from, self._making = state, self._maker.submit(_make_copies, self._store.home)

    def heartbeat(self, node: Node, held: str) -> None:
        """`held` is the digest of the node's copy."""
        if self._copies is None:
            return
        wanted, record = self._copies.by_node.get(node.id), readers.find_copy_record(self._store, node.id)
        if wanted is None:
            if held:
                self._channel.send(node.id, CopyOffer())
            elif record:
                readers.delete_copy_record(self._store, node.id)
            return
        now = time.time()
        # The record comes first, so that no node has a copy, or a later expiry, that staff cannot see.
        self._record(node, record, held, wanted, self._copies.revision, now)
        guesses = tuple(entries.guesses_at(self._store, node.door, now)[-MOST_GUESSES:])
        utc = None if doubted_since(self._store) else now
        self._channel.send(node.id, CopyOffer(wanted.digest, wanted.parts, utc, guesses))

    def send_part(self, node: Node, request: CopyRequest) -> None:
        wanted = self._copies.by_node.get(node.id) if self._copies else None
        if wanted and wanted.digest == request.digest:
            content = wanted.content[request.part * PART_BYTES :][:PART_BYTES]
            self._channel.send(node.id, CopyPart(wanted.digest, request.part, content))

    def stop(self) -> None:
        self._maker.shutdown(cancel_futures=True)

    def _record(
        self, node: Node, before: CopyRecord | None, held: str, wanted: _Packed, revision: int, now: float
    ) -> None:
        digest, expires_at = held, now + wanted.hours * 3600
        if held != wanted.digest:  # from now on, it may have either copy
            digest, expires_at = "", max(expires_at, before.expires_at - RECORD_SECONDS if before else 0)
            if held:
                revision = before.revision if before else 0
        if before and 0 <= before.expires_at - expires_at <= RECORD_SECONDS:
            expires_at = before.expires_at
        else:
            expires_at += RECORD_SECONDS
        record = CopyRecord(node.id, node.door, node.remote, digest, revision, expires_at)
        if record != before:
            readers.write_copy_record(self._store, record)

    def _take(self, copies: _Copies, now: float) -> None:
        self._copies, self._rest_until = copies, now + REST_FACTOR * copies.seconds
        for node, packed in copies.by_node.items():
            record = readers.find_copy_record(self._store, node)
            if record and record.digest == packed.digest:  # no change since concerns this door
                readers.write_copy_record(self._store, replace(record, revision=copies.revision))
            elif record and self._channel.reaches(node):
                readers.write_copy_record(self._store, replace(record, digest=""))
                self._channel.send(node, CopyOffer(packed.digest, packed.parts))


def _make_copies(home: Home) -> _Copies:
    began, by_node = time.monotonic(), {}
    with Store(home) as store, store.db.atomic():
        revision = audit.revision(store)
        for door in all_doors(store):
            if door.lock_node and decides_offline(store, door):
                content = copy_of(store, door).packed()
                by_node[door.lock_node] = _Packed(
                    content, hashlib.sha256(content).hexdigest(), door.offline_hours
                )
    return _Copies(revision, by_node, time.monotonic() - began)
