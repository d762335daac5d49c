import subprocess
import sys
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import msgspec
import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.assignment.date_words import LANGUAGES
from classmark.assignment.deadline import Deadline, read_moment, read_options
from classmark.errors import UserError

MOMENTS = st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1))
seeded = settings(derandomize=True, deadline=None, max_examples=200)


@pytest.mark.parametrize("due", ["2027-03-14", "2027-03-14T23:59:59", '"14 March 2027 11:59pm"'])
def test_toml_dates(due):
    deadline = msgspec.toml.decode(f'due = {due}\ntime_zone = "europe/berlin"', type=Deadline)
    assert deadline.due_at().isoformat() == "2027-03-14T23:59:59+01:00"


def test_options_give_only_what_they_change():
    assert read_options(due=None, time_zone=None, late_penalty=None, attempt=None) == {}
    assert read_options(late_penalty="7,5 %", attempt="First", time_zone="asia/tokyo") == {
        "late_penalty": 7.5,
        "attempt": "first",
        "time_zone": "Asia/Tokyo",
    }
    assert read_options(due="None") == {"due": ""}


def test_an_abbreviation_only_confirms_the_zone():
    changes = read_options(due="2027-01-14 23:59 EST")
    assert Deadline(time_zone="America/New_York", **changes).due_at().tzname() == "EST"
    with pytest.raises(ValueError, match="EST"):
        Deadline(time_zone="Europe/Berlin", **changes)
    repeated = [f"2027-11-07 01:30 {name}" for name in ("EDT", "EST")]
    first, second = (read_moment(text, ZoneInfo("America/New_York")) for text in repeated)
    assert second.timestamp() - first.timestamp() == 3600


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"due": "03/04/2027"}, "ambiguous"),
        ({"due": ""}, "needs a year"),
        ({"due": "soon"}, "not a date"),
        ({"due": "2027-03-14 23:59 CST", "time_zone": "Europe/Berlin"}, "CST"),
        ({"time_zone": "Mars/Olympus"}, "not a time zone"),
        ({"late_penalty": "110"}, "percentage"),
        ({"attempt": "best"}, "latest, first"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(UserError, match=message):
        read_options(**options)


@pytest.mark.parametrize(
    ("clock", "read"),
    [
        *[(text, "23:59:59") for text in ("11.59pm", "11.59 P.M.", "23.59", "23h59", "23 h 59")],
        *[(text, "23:59:59") for text in ("1159pm", "2359", "24:00", "23:59 PM", "23.59 Uhr")],
        *[(text, "12:00:59") for text in ("noon", "12 noon", "at midday", "12pm")],
        *[(text, "17:00:59") for text in ("5pm", "17h", "at 5 p.m.", "5:00\u202fPM")],
        ("12.30am", "00:30:59"),
        ("17:00:00", "17:00:00"),
    ],
)
@pytest.mark.parametrize("day", ["14 March 2027", "2027-03-14", "14.03.2027"])
def test_times_of_day(day, clock, read):
    assert str(read_moment(f"{day} {clock}", None)) == f"2027-03-14 {read}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("14 March 2027 midnight", "start or the end"),
        ("14 March 2027 12 midnight", "start or the end"),
        ("14 March", "needs a year"),
        ("14 March 11.59", "needs a year"),
        ("March 14 at 17", "needs a year"),
        ("14 März 17 Uhr", "needs a year"),
        ("04 03 2027", "ambiguous"),
        ("9 lis 2027", "two languages"),
        *[
            (f"14 March 2027 {clock}", "not a date")
            for clock in ("17", "11.5pm", "23,59", "13:00 am", "25:00", "9:00-10:00", "+2")
        ],
        ("am 9. Okt 2027 12:30", "not a date"),
        ("30 February 2027", "not a date"),
        ("13/13/2027", "not a date"),
        ("9" * 5000, "not a date"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        read_moment(text, None)


@pytest.mark.parametrize(
    "text",
    [
        "9 okt 2027 21:22",
        "9 okt. 2027 9:22 p.m.",
        "9 OKT 2027 21:22",
        "Samstag, 9. Oktober 2027, 21:22",
        "sábado, 9 de outubro de 2027 às 21:22",
        "samedi 9 octobre 2027 à 21h22",
        "dissabte, 9 d’octubre 2027, 21:22",
        "суббота, 9 октября 2027, 21:22",
        "Σάββατο, 9 Οκτωβρίου 2027, 9:22 μ.μ.",
        "Cumartesi, 9 Ekim 2027, 9:22 ÖS",
        "السبت، 9 أكتوبر 2027، 9:22 م",
        "2027年 10月 09日(土曜日) 21:22",
        "2027년 10월 9일 오후 9:22",
    ],
)
def test_other_languages(text):
    assert read_moment(text, None) == datetime(2027, 10, 9, 21, 22, 59)


def test_english_needs_no_other_language():
    code = (
        "import sys; from classmark.assignment.deadline import read_moment;"
        "read_moment('Sunday, 14 March 2027, 9:22 PM', None); sys.exit('babel' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@seeded
@given(
    MOMENTS,
    st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %m %Y", "%d-%b-%y", "%a, %B %d, %Y"]
    ),
    st.sampled_from(["%H:%M", "%H.%M", "%Hh%M", "%I:%M %p", "%I.%M%p", "%I%M %p"]),
    st.sampled_from(["{} {}", "{}, {}", "{1} {0}"]),
)
def test_a_date_is_read_rightly_or_called_ambiguous(moment, day, clock, order):
    try:
        read = read_moment(order.format(f"{moment:{day}}", f"{moment:{clock}}"), None)
    except ValueError as error:
        assert "ambiguous" in str(error) and moment.day <= 12 and "%m" in day
    else:
        assert read == moment.replace(second=59, microsecond=0)


@seeded
@given(MOMENTS, st.sampled_from(LANGUAGES), st.sampled_from(["EEEE, d MMMM y", "d MMM y", "long"]))
def test_a_translated_date_is_never_misread(moment, language, spelling):
    try:
        read = read_moment(f"{format_date(moment, spelling, language)}, {moment:%H:%M}", None)
    except ValueError:
        assert language not in ("de", "es", "fr", "it", "ja", "nl", "pt", "ru", "sv", "zh")
    else:
        assert read == moment.replace(second=59, microsecond=0)


@seeded
@given(
    MOMENTS,
    st.integers(-48, 56),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%d %b %Y %H:%M:%S %z", "%Y-%m-%d %H:%M:%S UTC%z"]),
)
def test_offsets_are_east_of_greenwich(moment, quarters, spelling):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert read_moment(f"{moment:{spelling}}", ZoneInfo("Asia/Tokyo")) == moment


@seeded
@given(
    st.lists(st.sampled_from([*"0159:./-+ hTZ²٣", "2027", "14", "mar", "pm", "okt", "月", "EST"]))
)
def test_any_text_gives_a_date_or_a_message_that_quotes_it(pieces):
    text = "".join(pieces)[:100]
    try:
        assert 1990 < read_moment(text, None).year < 2200
    except ValueError as error:
        assert str(error).startswith((f"{text!r} is ", f"{text!r} needs "))
