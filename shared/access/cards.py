"""Card numbers. Readers, printed cards and spreadsheets spell one card in many ways.

`0008099455`, `8099455`, `123,38527`, `123:38527` and `0x7B967F` are the same 24 bits.
"""

import re
import unicodedata

from shared.errors import Refusal

CARD_LENGTHS = range(4, 65)  # characters, as typed

_CARD_BITS = 16  # of the card's part in the 26-bit and 34-bit formats
_FACILITY_AND_CARD = re.compile(r"([0-9]{1,5})[,:/.-]([0-9]{1,7})")
_BYTES = re.compile(r"[0-9a-f]{2}([:-])[0-9a-f]{2}(\1[0-9a-f]{2})*")
_HEXADECIMAL = re.compile(r"0x[0-9a-f]+|[0-9a-f]*[0-9][0-9a-f]*")
_OTHER_CODE = re.compile(r"(?=(.*[0-9]){2})[;%]?[a-z0-9][a-z0-9_=+/.^-]*\??")
_SPOILED = re.compile(r"[0-9]+([.,][0-9]+)?e\+[0-9]+|[0-9]+[.,]00?|[0-9]{1,3}([.,'][0-9]{3}){2,}")
_DATE = re.compile(r"[0-9]{4}([/.-])[0-9]{1,2}\1[0-9]{1,2}|[0-9]{1,2}([/.-])[0-9]{1,2}\2[0-9]{4}")


class NoCardNumber(Refusal):
    """The text is a placeholder, such as "pending" or "#N/A"."""


def check_not_spoiled(code: str) -> None:
    if _SPOILED.fullmatch(squeezed(code)):
        raise Refusal(f'a spreadsheet has turned "{code}" into a number: format the column as text')


def squeezed(text: str) -> str:
    """Returns the text in lower case, with no spaces."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def card_number(shown: str) -> str:
    """Returns a card's standard spelling, which is its decimal number. Any other code stays as it is."""
    text = squeezed(shown)
    if parts := _FACILITY_AND_CARD.fullmatch(text):
        facility, card = int(parts[1]), int(parts[2])
        # The 35-bit and 37-bit formats have longer card parts, which would run into the facility code.
        return f"{facility}:{card}" if card >> _CARD_BITS else str(facility << _CARD_BITS | card)
    if text.isascii() and text.isdigit():
        return text.lstrip("0") or "0"
    if _BYTES.fullmatch(text) or _HEXADECIMAL.fullmatch(text):
        return str(int(re.sub("[:-]", "", text), 16))
    return text


def typed_card_number(typed: str) -> str:
    """Like `card_number`, but it refuses placeholders, and asks about a spelling that has two meanings."""
    typed, text = typed.strip(), squeezed(typed)
    words = re.sub(r"\s*([,:/-])\s*", r"\1", typed).split()
    if len(text) > CARD_LENGTHS[-1]:
        raise Refusal(f"a card number has at most {CARD_LENGTHS[-1]} characters")
    if len(words) == 2 and words[0].isdecimal() and card_number(words[0]) == card_number(words[1]) != "0":
        return card_number(words[0])  # many cards have both spellings printed side by side
    check_not_spoiled(typed)
    number = card_number(text)
    is_number = number.replace(":", "", 1).isdecimal()
    is_code = is_number or (len(words) == 1 and _OTHER_CODE.fullmatch(text))
    if not is_code or number == "0" or _DATE.fullmatch(text) or re.fullmatch("0xf{6,}", text):
        raise NoCardNumber(f'"{typed}" is no card number')
    _refuse_two_meanings(typed, words)
    return number


def spellings(shown: str) -> list[str]:
    """Returns the ways in which this card may have been typed. The one that was shown comes first."""
    number = card_number(shown)
    found = [squeezed(shown), number]
    if number.isascii() and number.isdigit():
        found += _whole_spellings(int(number))
        found += _paired_spellings(*divmod(int(number), 1 << _CARD_BITS))
    elif parts := _FACILITY_AND_CARD.fullmatch(number):
        found += _paired_spellings(int(parts[1]), int(parts[2]))
    # Hexadecimal that happens to have no letter reads as the decimal number of another card.
    return [spelling for spelling in dict.fromkeys(found) if card_number(spelling) == number]


def _refuse_two_meanings(typed: str, words: list[str]) -> None:
    """Two groups of digits can be a facility code and a card, or one number that was split for reading."""
    grouped = re.fullmatch(r"([0-9]{1,5})([ ,./-])([0-9]{1,7})", " ".join(words))
    if grouped is None:
        if len(words) > 2 and all(len(word) == 2 and word.isdecimal() for word in words):
            whole = "".join(words)
            raise Refusal(f'"{typed}" could be hexadecimal or decimal: write 0x{whole} or {whole}')
        return
    first, separator, second = grouped.groups()
    if (
        separator in " -"
        or (separator == "," and len(second) == 3)
        or (separator == "." and len(second) != 5)
    ):
        raise Refusal(
            f'"{typed}" could be facility {first} with card {second}, or one number:'
            f" write {first}:{second} or {first}{second}"
        )


def _whole_spellings(number: int) -> list[str]:
    found = [f"{number:0{width}}" for width in (*range(4, 15), 16, 20)]
    for size in (0, 3, 4, 5, 7, 8):  # bytes
        digits = f"{number:0{2 * size}x}"
        pairs = re.findall("..", digits.zfill(len(digits) + len(digits) % 2))
        found += [digits, f"0x{digits}", "".join(pairs), ":".join(pairs), "-".join(pairs)]
    return found


def _paired_spellings(facility: int, card: int) -> list[str]:
    paddings = ((1, 1), (1, 5), (3, 5), (5, 5))
    return [f"{facility:0{left}}{mark}{card:0{right}}" for mark in ",:-/." for left, right in paddings]
