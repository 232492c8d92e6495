"""Turns a card's bits into its number and back. OSDP carries the same bits as Wiegand.

Bits are a text of 0 and 1, with the first one sent at position 0.
"""

from collections.abc import Sequence
from typing import NamedTuple

from shared.access.cards import card_number

CARD_BITS = range(16, 513)  # fewer bits are noise on the line


class _Parity(NamedTuple):
    position: int
    odd: bool
    over: Sequence[int]

    def bit_for(self, bits: Sequence[str]) -> str:
        return str((sum(bits[place] == "1" for place in self.over) + self.odd) % 2)


class _Format(NamedTuple):
    facility: slice
    card: slice
    parities: list[_Parity]  # in the order in which they are worked out


def _halves(length: int, card_start: int) -> _Format:
    """The first bit makes the first half even, and the last makes the second half odd."""
    last = length - 1
    parities = [_Parity(0, False, range(1, last // 2 + 1)), _Parity(last, True, range(length // 2, last))]
    return _Format(slice(1, card_start), slice(card_start, last), parities)


_CORPORATE_1000 = _Format(
    slice(2, 14),
    slice(14, 34),
    [
        _Parity(1, False, [place for place in range(2, 34) if place % 3 != 1]),
        _Parity(34, True, [place for place in range(1, 33) if place % 3 != 0]),
        _Parity(0, True, range(1, 35)),
    ],
)
_FORMATS = {26: _halves(26, 9), 34: _halves(34, 17), 35: _CORPORATE_1000, 37: _halves(37, 17)}


def number_of(bits: str) -> str | None:
    """Returns None for a misread. A length with no known format is taken whole."""
    if len(bits) not in CARD_BITS or "1" not in bits:
        return None
    layout = _FORMATS.get(len(bits))
    if layout is None:
        return str(int(bits, 2))
    if any(bits[parity.position] != parity.bit_for(bits) for parity in layout.parities):
        return None
    return card_number(f"{int(bits[layout.facility], 2)}:{int(bits[layout.card], 2)}")


def bits_of(number: str, length: int) -> str | None:
    """Returns None if the number does not fit. A number that was cut to fit would be another card's."""
    first, colon, second = number.partition(":")
    if not (first + second).isdecimal():
        return None
    layout = _FORMATS.get(length)
    if layout is None:
        return None if colon or int(first) >> length else f"{int(first):0{length}b}"
    bits = ["0"] * length
    values = (int(first), int(second)) if colon else divmod(int(first), 1 << 16)
    for part, value in zip((layout.facility, layout.card), values, strict=True):
        width = part.stop - part.start
        if value >> width:
            return None
        bits[part] = f"{value:0{width}b}"
    for parity in layout.parities:
        bits[parity.position] = parity.bit_for(bits)
    return "".join(bits)


def key_of(bits: str) -> str | None:
    """A keypad sends a key as 4 bits, or as 8 with the inverse of those 4 first."""
    if len(bits) == 8 and int(bits[:4], 2) ^ int(bits[4:], 2) == 0b1111:
        bits = bits[4:]
    return "0123456789*#"[int(bits, 2)] if len(bits) == 4 and int(bits, 2) < 12 else None
