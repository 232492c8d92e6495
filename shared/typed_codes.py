"""Random codes that a person reads and types, such as a screen's pairing code."""

import secrets

# None of these looks like another, and sixteen of them hold 78 bits.
_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"


def new_code() -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))


def plain_code(typed: str) -> str:
    """Drops the dashes, the spaces and the case."""
    return "".join(filter(str.isalnum, typed.upper()))
