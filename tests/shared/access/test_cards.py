import hashlib
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.access.cards import card_number, spellings, typed_card_number
from shared.access.credentials import Credential, code_digest, code_digests, matching
from shared.access.validity import (
    check_period,
    end_of,
    end_text,
    has_ended,
    has_started,
    is_earlier_end,
    is_later_start,
    start_of,
    start_text,
)
from shared.errors import Refusal

ONE_CARD = [
    "0008099455", "8099455", "123,38527", "123:38527", "123, 38527", "123/38527", "00123:38527", "0x7B967F",
    "7b967f", "007B967F", "7B:96:7F", "7B 96 7F", "\uff10008099455",
]  # fmt: skip
BERLIN = ZoneInfo("Europe/Berlin")


def wall(text):
    return datetime.fromisoformat(text)


def badge(typed, **fields):
    return Credential(
        **{"person": 1, "kind": "badge", "digest": code_digest(b"salt", "badge", typed)} | fields
    )


@pytest.mark.parametrize("typed", [*ONE_CARD, "0008099455 123,38527", "0008099455 123, 38527", "8 099 455"])
def test_one_card_is_one_card_in_every_spelling(typed):
    assert typed_card_number(typed) == str(123 * 65536 + 38527)


def test_a_card_stored_as_it_was_typed_is_found_by_every_spelling():
    stored = [badge(typed, id=number) for number, typed in enumerate([*ONE_CARD, "123-38527"])]
    for shown in ONE_CARD:
        digests = code_digests(b"salt", "badge", shown)
        assert all(matching([one], digests) == [one] for one in stored)


@pytest.mark.parametrize(
    ("number", "typed"),
    [
        ("10", "0010 00000000000010 0000000000000010 00000000000000000010 0xa 0a 00000a 0000000a 000000000a"),
        ("10", "0000000000000a 000000000000000a 00-00-0a"),
        ("2748", "0abc 0a:bc"),
        ("65538", "1,2 1,00002 001,00002 00001,00002"),
    ],
)
def test_a_card_is_looked_for_with_each_usual_padding(number, typed):
    assert set(typed.split()) <= set(spellings(number))


@given(st.integers(1, 2**56), st.integers(1, 2**56))
def test_no_spelling_belongs_to_two_cards(one, other):
    assert one == other or not set(spellings(str(one))) & set(spellings(str(other)))


def test_hexadecimal_with_no_letter_does_not_open_for_the_decimal_card():
    assert matching([badge("123456")], code_digests(b"salt", "badge", "0x123456")) == []


def test_long_cards_are_taken_whole():
    assert card_number("04:A1:B2:C3:D4:E5:80") != card_number("04:A1:B2:C3:D4:E5:81")
    assert card_number("1:70000") == "1:70000" != card_number("2:4464")
    assert typed_card_number("1:70000") == "1:70000"
    assert {"1,70000", "001-70000"} <= set(spellings("001/70000"))
    assert spellings("1: 070000")[0] == "1:070000"
    assert typed_card_number("B-99887766") == "b-99887766"


@pytest.mark.parametrize(
    ("typed", "choices"),
    [
        ("123,456", "123:456 or 123456"),
        ("123 38527", "123:38527 or 12338527"),
        ("1234-5678", "1234:5678 or 12345678"),
        ("12.345", "12:345 or 12345"),
        ("12 34 56", "0x123456 or 123456"),
    ],
)
def test_a_spelling_with_two_meanings_is_asked_about(typed, choices):
    with pytest.raises(Refusal, match=f'^"{typed}" could be .*: write {choices}$'):
        typed_card_number(typed)


def test_a_spelling_with_one_meaning_is_not_asked_about():
    assert [typed_card_number(typed) for typed in ("1.00002", "1:2", "1,2", "1/2")] == ["65538"] * 4


def test_a_card_number_has_64_characters_at_most():
    assert typed_card_number("1" * 64) == "1" * 64
    with pytest.raises(Refusal, match="at most 64 characters"):
        typed_card_number("1" * 65)


@pytest.mark.parametrize(("kind", "cost"), [("pin", 16_384), ("badge", 256)])
def test_codes_are_hashed_as_the_first_release_stored_them(kind, cost):
    stored = hashlib.scrypt(b"004521", salt=b"salt", n=cost, r=8, p=1)
    digests = code_digests(b"salt", kind, "004521")
    assert digests[0] == stored
    assert (len(digests) == 1) == (kind == "pin")  # a PIN's leading zeros count


@pytest.mark.parametrize(
    "typed",
    [
        "#N/A",
        "pending",
        "0000",
        "TBD",
        "n/a",
        "added",
        "lost 2024",
        "2030-01-05",
        "0xFFFFFFFF",
        "0:0",
        "0 0",
        "1:2:3",
        "",
    ],
)
def test_a_placeholder_is_no_card(typed):
    with pytest.raises(Refusal, match="no card number"):
        typed_card_number(typed)


@pytest.mark.parametrize("typed", ["1.23E+11", "4521.0", "8,099,455", "8’099’455", "4E+09"])
def test_a_card_that_a_spreadsheet_spoiled_is_refused(typed):
    with pytest.raises(Refusal, match="format the column as text"):
        typed_card_number(typed)


def test_the_present_holder_comes_before_those_who_returned_the_card():
    first, second = badge("4521", id=1, state="returned"), badge("4521", id=2, person=2, state="returned")
    held, digests = badge("0004521", id=3, person=3), code_digests(b"salt", "badge", "4521")
    assert matching([first, second, held], digests) == [held]
    assert matching([second, first], digests) == [second]
    assert matching([first, second, badge("4521", id=4, state="returned")], digests)[0].id == 4
    assert matching([badge("4521", id=4, state="returned"), held], digests) == [held]


def test_two_spellings_with_two_holders_go_by_the_one_shown_unless_one_is_lost():
    short, padded = badge("4521"), badge("0004521", person=2)
    assert matching([short, padded], code_digests(b"salt", "badge", "0004521")) == [padded]
    lost = badge("4521", state="lost")
    assert matching([lost, padded], code_digests(b"salt", "badge", "0004521")) == [lost]


def test_a_credential_is_valid_to_the_minute():
    card = badge("4521", starts=wall("2030-01-07 14:00"), ends=wall("2030-01-07 16:30"))
    clocks = ("13:59:59", "14:00:00", "16:29:59", "16:30:00")
    moments = [wall(f"2030-01-07 {clock}").replace(tzinfo=BERLIN) for clock in clocks]
    assert [card.is_valid_at(moment) for moment in moments] == [False, True, True, False]
    assert not badge("4521", state="lost").is_valid_at(moments[1])


def test_an_end_holds_through_the_repeated_autumn_hour():
    second_time = datetime(2030, 10, 27, 1, 10, tzinfo=UTC).astimezone(BERLIN)
    assert (second_time.hour, second_time.minute) == (2, 10)
    assert has_ended(wall("2030-10-27 02:30"), second_time)


def test_whole_days_are_shown_as_days_up_to_the_last_one():
    now = datetime(2030, 1, 7, 23, 59, 59, tzinfo=BERLIN)
    assert not has_ended(end_of(now.date()), now)
    assert not has_ended(end_of(date.max), now)
    assert has_started(start_of(date.min), now)
    assert (start_text(start_of(now.date())), end_text(end_of(date.max))) == ("2030-01-07", "9999-12-31")
    assert end_text(wall("2030-01-07 00:00")) == "2030-01-07 00:00"


def test_a_period_must_end_after_it_starts():
    noon, later = wall("2030-01-07 12:00"), wall("2030-01-07 12:01")
    for starts, ends in (noon, later), (None, noon), (noon, None):
        check_period(starts, ends)
    for starts in noon, later:
        with pytest.raises(Refusal, match=f"end 2030-01-07 12:00 is not after the start {starts:%F %H:%M}"):
            check_period(starts, noon)


def test_only_a_later_start_or_an_earlier_end_narrows_a_period():
    early, late = wall("2030-01-07"), wall("2030-01-08")
    changes = [(late, early), (early, late), (early, early), (early, None), (None, early), (None, None)]
    assert [is_later_start(*change) for change in changes] == [True, False, False, True, False, False]
    assert [is_earlier_end(*change) for change in changes] == [False, True, False, True, False, False]
