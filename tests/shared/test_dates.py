from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.dates import parse_day, parse_moment, puts_day_first
from shared.errors import Refusal

DAYS = st.dates(date(1990, 1, 1), date(2099, 12, 31))


@given(
    DAYS,
    st.sampled_from(
        ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%d 00:00"]
    ),
)
def test_a_spelling_with_one_meaning_is_read(day, spelling):
    assert parse_day(day.strftime(spelling)) == day


@given(DAYS, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y"]))
def test_day_and_month_are_never_guessed(day, spelling):
    if day.day > 12 or day.day == day.month:
        assert parse_day(day.strftime(spelling)) == day
    else:
        with pytest.raises(Refusal, match="could be"):
            parse_day(day.strftime(spelling))


@pytest.mark.parametrize(
    "typed", ["", "soon", "2030", "March 2030", "25 March", "25/03/30", "47515", "2030-02-30", "2030-25-03"]
)
def test_what_is_not_a_whole_date_is_refused(typed):
    with pytest.raises(Refusal):
        parse_day(typed)


def test_other_dates_of_a_file_settle_the_order_only_if_they_agree():
    assert puts_day_first(["01/02/2030", "25/02/2030"]) is True
    assert puts_day_first(["2/25/2030", "2030-02-01"]) is False
    assert puts_day_first(["2/25/2030", "25/2/2030"]) is None


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Adak"])
@pytest.mark.parametrize("typed", ["9999-12-31 23:59", "9999-12-31T23:59-12:00", "0001-01-01"])
def test_a_moment_at_an_end_of_the_calendar_can_be_shown_again(zone, typed):
    moment = parse_moment(typed, datetime.now(ZoneInfo(zone)))
    assert datetime.fromtimestamp(moment.timestamp(), ZoneInfo(zone)).year in (1970, 9999)
