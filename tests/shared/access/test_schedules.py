from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.access.schedules import Schedule, Window, format_hours, parse_hours, parse_time, week_in_words
from shared.errors import Refusal

BERLIN = ZoneInfo("Europe/Berlin")
windows = st.builds(
    Window,
    st.sets(st.integers(0, 6), min_size=1).map(lambda days: tuple(sorted(days))),
    st.integers(0, 1439),
    st.integers(0, 1440),
)


def schedule(hours, **options):
    return Schedule(name="test", windows=parse_hours(hours), **options)


def open_minutes(hours, first_day, days):
    start = datetime(*first_day, 12, tzinfo=BERLIN).astimezone(UTC)
    minutes = ((start + timedelta(minutes=n)).astimezone(BERLIN) for n in range(days * 1440))
    return [moment for moment in minutes if hours.covers(moment)]


@pytest.mark.parametrize(("saturday", "hours"), [((2027, 1, 2), 8), ((2027, 3, 27), 7), ((2027, 10, 30), 9)])
def test_a_night_follows_the_wall_clock_across_both_clock_changes(saturday, hours):
    minutes = open_minutes(schedule("sat 22:00-06:00"), saturday, days=2)
    assert (f"{minutes[0]:%a %H:%M}", f"{minutes[-1]:%a %H:%M}") == ("Sat 22:00", "Sun 05:59")
    assert len(minutes) == hours * 60


@pytest.mark.parametrize(
    ("hours", "first", "last", "count"),
    [
        ("sat 22:00-02:30", "22:00 CEST", "02:29 CEST", 270),
        ("sat 22:00-03:00", "22:00 CEST", "02:59 CET", 360),
        ("sat 22:00-02:59", "22:00 CEST", "02:58 CEST", 299),
        ("sun 02:10-02:20", "02:10 CEST", "02:19 CEST", 10),
        ("sun 02:30-06:00", "02:30 CEST", "05:59 CET", 270),
    ],
)
def test_the_repeated_autumn_hour_neither_opens_a_window_again_nor_closes_it(hours, first, last, count):
    minutes = open_minutes(schedule(hours), (2027, 10, 30), days=1)
    assert (f"{minutes[0]:%H:%M %Z}", f"{minutes[-1]:%H:%M %Z}", len(minutes)) == (first, last, count)


def test_a_weekday_that_is_left_out_has_no_night_but_keeps_the_morning_of_the_night_before():
    minutes = open_minutes(schedule("mon tue thu 22:00-06:00"), (2027, 1, 4), days=4)
    assert {(f"{moment:%a}", moment.hour >= 22) for moment in minutes} == {
        ("Mon", True), ("Tue", False), ("Tue", True), ("Wed", False), ("Thu", True), ("Fri", False),
    }  # fmt: skip


def test_a_holiday_closes_the_night_that_starts_on_it():
    nights, holidays = schedule("daily 22:00-06:00"), {date(2027, 12, 25)}
    moments = [datetime(2027, 12, day, hour, tzinfo=BERLIN) for day, hour in ((25, 3), (25, 23), (26, 3))]
    assert [nights.covers(moment, holidays) for moment in moments] == [True, False, False]
    assert schedule("daily 22:00-06:00", on_holidays=True).covers(moments[1], holidays)


@given(windows, st.integers(0, 7 * 1440 - 1))
def test_a_window_covers_the_minutes_that_counting_from_its_start_reaches(window, minute):
    covered = set()
    for day in window.days:
        at = day * 1440 + window.start
        covered.add(at)
        while (at := at + 1) % 1440 != window.end % 1440:
            covered.add(at % (7 * 1440))
    monday = datetime(2027, 1, 4, tzinfo=UTC)
    assert bool(window.opening_day(monday + timedelta(minutes=minute))) == (minute in covered)


@given(st.lists(windows, min_size=1, max_size=3).map(tuple))
def test_hours_read_back_as_they_were_written(some):
    assert parse_hours(format_hours(some)) == some


@pytest.mark.parametrize(
    "typed",
    ["Mon-Fri 8:00-18:00", "weekdays 8am to 6pm", "Monday – Friday 08.00 – 18.00", "mo,tu,we,th,fr 8-18;"],
)
def test_hours_can_be_typed_in_many_ways(typed):
    assert parse_hours(typed) == (Window((0, 1, 2, 3, 4), 480, 1080),)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("mon-fri 9-5", "ambiguous"),
        ("mon-fri 10-10", "ambiguous"),
        ("mon-fri 9-12, 1-5", "ambiguous"),
        ("mon 12-3", "ambiguous"),
        ("mon 5:59-7", "ambiguous"),
        ("mon 08:60-10:00", "not a time"),
        ("mon 08:00-24:01", "not a time"),
        ("mon 9am-13pm", "not a time"),
        ("8-12, sat 9-11", "days before"),
        ("9-17 mon-fri", "cannot read"),
        ("mon 8-18, " * 200, "at most"),
        ("mon 25:00-26:00", "not a time"),
        ("moonday 08:00-09:00", "not a day"),
        ("mon 08:00-09:00, tue", 'cannot read "tue"'),
        ("", "cannot read"),
    ],
)
def test_unclear_hours_are_refused(typed, cause):
    with pytest.raises(Refusal, match=cause):
        parse_hours(typed)


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("mon-fri 6-10pm", "mon-fri 18:00-22:00"),
        ("mon 9-5pm, tue 11-1pm, wed 10-6am", "mon 09:00-17:00, tue 11:00-13:00, wed 22:00-06:00"),
        ("mon 6pm-10, tue 9am-5, wed 06:00-10pm", "mon 18:00-22:00, tue 09:00-17:00, wed 06:00-22:00"),
        ("fri 24:00-02:00", "sat 00:00-02:00"),
        ("sat sun 24:00-02:00", "mon sun 00:00-02:00"),
        ("mon-fri 09:00-12:00, 13:00-17:00", "mon-fri 09:00-12:00, mon-fri 13:00-17:00"),
        ("09:00-12:00, 13:00-17:00", "mon-sun 09:00-12:00, mon-sun 13:00-17:00"),
        ("Mon. through Thurs.: 8:30 a.m. until noon", "mon-thu 08:30-12:00"),
        ("Mondays & Weds 0800–1730 and 22h-23h30", "mon wed 08:00-17:30, mon wed 22:00-23:30"),
        ("sat/sun all day\nfri from 6pm to midnight", "sat sun 00:00-24:00, fri 18:00-00:00"),
        ("fri-mon 08:00-09:00", "mon fri sat sun 08:00-09:00"),
        ("weekend wed 08:00-09:00", "wed sat sun 08:00-09:00"),
        ("tue-thu 6-9", "tue-thu 06:00-09:00"),
        ("mon 13-5, tue 11:00-10:00", "mon 13:00-05:00, tue 11:00-10:00"),
        ("mon 10pm-2", "mon 22:00-02:00"),
        ("mon 08:00-09:00".ljust(1000), "mon 08:00-09:00"),
        ("24/7", "mon-sun 00:00-24:00"),
    ],
)
def test_hours_are_saved_as_people_mean_them(typed, saved):
    assert format_hours(parse_hours(typed)) == saved


def test_the_week_in_words_says_where_a_night_ends():
    week = week_in_words(parse_hours("sun 22:00-06:00, 09:00-12:00, tue 18:00-00:00"))
    assert week["Sunday"] == "09:00-12:00, 22:00-24:00"
    assert (week["Monday"], week["Tuesday"]) == ("00:00-06:00", "18:00-24:00")
    assert week["Wednesday"] == "closed"


def test_a_window_that_ends_when_it_starts_lasts_a_whole_day():
    week = week_in_words(parse_hours("mon 08:00-08:00"))
    assert (week["Monday"], week["Tuesday"]) == ("08:00-24:00", "00:00-08:00")


def test_a_word_is_refused_as_a_time():
    with pytest.raises(Refusal, match='"soon" is not a time of day'):
        parse_time("soon")
