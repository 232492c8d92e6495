import pytest
from hypothesis import given
from hypothesis import strategies as st

from camera_node.door.readers.card_formats import bits_of, key_of, number_of
from shared.access.cards import card_number

WIDTHS = {26: (8, 16), 34: (16, 16), 35: (12, 20), 37: (16, 19)}


def frame(length, facility, card):
    """Builds a frame with masks, apart from the tables that the reader uses."""
    data = facility << WIDTHS[length][1] | card
    if length == 35:
        value = data << 1
        value |= (value & 0x1B6DB6DB6).bit_count() % 2 << 33
        value |= 1 - (value & 0x36DB6DB6C).bit_count() % 2
        return f"{value | (1 - value.bit_count() % 2) << 34:035b}"
    half, text = {26: 12, 34: 16, 37: 18}[length], f"{data:0{length - 2}b}"
    return f"{text[:half].count('1') % 2}{text}{1 - text[-half:].count('1') % 2}"


def test_a_known_card():
    assert number_of("0" "01111011" "1001011001111111" "0") == "8099455"  # fmt: skip


@given(st.sampled_from(list(WIDTHS)), st.integers(1, 2**16), st.integers(1, 2**20), st.integers(0, 36))
def test_each_format_reads_as_it_is_printed_and_one_wrong_bit_is_no_card(length, facility, card, place):
    facility, card = facility % 2 ** WIDTHS[length][0], card % 2 ** WIDTHS[length][1]
    bits, place = frame(length, facility, card), place % length
    assert number_of(bits) == card_number(f"{facility}:{card}")
    assert bits_of(number_of(bits), length) == bits
    assert number_of(bits[:place] + str(1 - int(bits[place])) + bits[place + 1 :]) is None


@pytest.mark.parametrize("length", [32, 56, 64, 128])
def test_a_long_card_is_taken_whole(length):
    number = 2 ** (length - 1) + 5
    assert number_of(f"{number:b}") == str(number)


@pytest.mark.parametrize(
    ("number", "length"), [(str(2**24), 26), ("1:70000", 34), (str(2**32), 32), ("ab12x", 26)]
)
def test_a_number_is_never_cut_to_fit(number, length):
    assert bits_of(number, length) is None


@pytest.mark.parametrize("bits", ["1", "10110", "0" * 32, "1" * 513])
def test_noise_is_no_card(bits):
    assert number_of(bits) is None


def test_keys_come_in_four_or_eight_bits():
    keys = ["0000", "1001", "1010", "1011", "1100", "11100001", "01001011", "11110001"]
    assert list(map(key_of, keys)) == ["0", "9", "*", "#", None, "1", "#", None]
