"""Topics and the sealed envelope: the broker carries messages that it can neither read nor change."""

import os
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from shared.home import Home
from shared.messages.freshness import Stamp
from shared.settings import Broker

LARGEST_MESSAGE = 512 * 1024
NONCE_BYTES = 12

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=86_400)]
Direction = Literal["up", "down"]  # to the recognizer, and from it
Content = TypeVar("Content")


class Message(msgspec.Struct, frozen=True, tag=True):
    pass


class Hello(Message, frozen=True):
    """Asks for the recognizer's clock. It needs no freshness, since its only effect is a Welcome."""


class Welcome(Message, frozen=True):
    utc: float


class Envelope(msgspec.Struct, Generic[Content], frozen=True, array_like=True):
    stamp: Stamp
    message: Content


class Identity(msgspec.Struct, frozen=True):
    """All that a device needs to join a site."""

    broker: Broker
    site: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]+$")]
    device: Annotated[str, msgspec.Meta(pattern="^[0-9a-z]+$")]
    key: Annotated[bytes, msgspec.Meta(min_length=32, max_length=32)]


class Dropped(Exception):
    """A message that must have no effect. The argument is the cause under which it is counted."""


def identity_of(home: Home, broker: Broker, device: str) -> Identity:
    return Identity(broker, home.site_name, device, home.device_secret(f"device {device}"))


def topic(site: str, direction: Direction, device: str) -> str:
    return f"facegate/{site}/{direction}/{device}"


def decoder_of(messages: Any) -> msgspec.msgpack.Decoder[Envelope[Any]]:
    """Accepts only the given union of messages, so that no device can speak as another kind."""
    return msgspec.msgpack.Decoder(Envelope[messages])


def seal(key: bytes, topic: str, stamp: Stamp, message: Message) -> bytes:
    nonce = os.urandom(NONCE_BYTES)
    content = msgspec.msgpack.encode(Envelope(stamp, message))
    return nonce + ChaCha20Poly1305(key).encrypt(nonce, content, topic.encode())


def unseal(
    key: bytes, topic: str, payload: bytes, decoder: msgspec.msgpack.Decoder[Envelope[Content]]
) -> Envelope[Content]:
    if len(payload) > LARGEST_MESSAGE:
        raise Dropped("oversized")
    try:
        content = ChaCha20Poly1305(key).decrypt(payload[:NONCE_BYTES], payload[NONCE_BYTES:], topic.encode())
    except (InvalidTag, ValueError) as error:
        raise Dropped("unsealed") from error
    try:
        return decoder.decode(content)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Dropped("malformed") from error
