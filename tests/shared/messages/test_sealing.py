import contextlib

import msgspec
import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from hypothesis import given, settings
from hypothesis import strategies as st

from shared.messages.freshness import Stamp
from shared.messages.node import Face, FromNode, Unlock
from shared.messages.sealing import LARGEST_MESSAGE, Dropped, decoder_of, seal, unseal
from shared.messages.staff import Request, UnlockDoor
from shared.vision.crop import FaceCrop

KEY, TOPIC = bytes(range(32)), "facegate/ab/up/cd"
STAMP = Stamp(b"run", 1, 2.0, b"peer", 3.0)
FACE = Face(7, FaceCrop(b"grey pixels", b"colour pixels", (1.0, 2.0, 30.0, 40.0), None, 30))
FROM_NODE = decoder_of(FromNode)
PLAIN = msgspec.msgpack.encode([STAMP, FACE])


def opened(content):
    """What a device that holds the key could send."""
    payload = bytes(12) + ChaCha20Poly1305(KEY).encrypt(bytes(12), content, TOPIC.encode())
    return unseal(KEY, TOPIC, payload, FROM_NODE)


def test_a_sealed_face_arrives_whole_and_shows_nothing_on_the_way():
    payload = seal(KEY, TOPIC, STAMP, FACE)
    assert unseal(KEY, TOPIC, payload, FROM_NODE).message == FACE
    assert b"pixels" not in payload


def test_any_changed_bit_another_key_or_another_topic_breaks_the_seal():
    payload = seal(KEY, TOPIC, STAMP, FACE)
    altered = [payload[:n] + bytes([payload[n] ^ 1]) + payload[n + 1 :] for n in range(len(payload))]
    tries = [(KEY, TOPIC, one) for one in [*altered, payload[:-1], b"", b"short"]]
    for key, topic, wrong in [*tries, (bytes(32), TOPIC, payload), (KEY, "facegate/ab/up/ef", payload)]:
        with pytest.raises(Dropped, match="unsealed"):
            unseal(key, topic, wrong, FROM_NODE)


@pytest.mark.parametrize(
    "message",
    [Unlock(1), Request(1, UnlockDoor(1, "x")), Face(1, FACE.crop, waited=float("nan")), Face(-1, FACE.crop)],
)
def test_a_node_can_say_only_what_nodes_say(message):
    with pytest.raises(Dropped, match="malformed"):
        unseal(KEY, TOPIC, seal(KEY, TOPIC, STAMP, message), FROM_NODE)


def test_an_oversized_message_is_dropped_unread():
    with pytest.raises(Dropped, match="oversized"):
        unseal(KEY, TOPIC, bytes(LARGEST_MESSAGE + 1), FROM_NODE)


@pytest.mark.parametrize(
    "content", [b"\xdd\xff\xff\xff\xff", PLAIN[:-1] + b"\x91" * 100_000, b"\x91" * 100_000]
)
def test_claimed_sizes_and_depths_cost_nothing(content):
    with pytest.raises(Dropped, match="malformed"):
        opened(content)


@settings(max_examples=400)
@given(st.integers(0, len(PLAIN)), st.integers(0, 8), st.binary(max_size=8))
def test_damaged_content_is_a_node_message_or_is_dropped(start, cut, inserted):
    with contextlib.suppress(Dropped):
        assert isinstance(opened(PLAIN[:start] + inserted + PLAIN[start + cut :]).message, FromNode)
