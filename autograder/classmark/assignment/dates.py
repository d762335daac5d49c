"""The dates that people type and LMSs write.

Every word and number must be accounted for. Lenient parsers are not used, since they find some
reading for nearly anything: "11.59pm" becomes eleven o'clock and 59 hundredths of a minute.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple
from unicodedata import normalize

from classmark.assignment.date_words import FILLERS, MONTHS, WEEKDAYS, translations

_LONGEST = 100
_ISO = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d:?\d\d(?:[.,]\d+)?(?:Z|\+[\d:]+|-\d\d:\d\d)?")
_CLOCKS = [
    re.compile(pattern)
    for pattern in (
        r"(?<![\d:+])(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?![\d:])",
        r"(?<![\d.])(\d\d?) ?h(?: ?(\d\d))?()(?![\w.])",
        r"(?<![\d./-])(\d\d?)\.(\d\d)()(?![\d./-])",
        r"(?<![\d./-])(\d\d?)(\d\d)?()(?= ?[ap]m\b)",
        r"(?:(?<=\d{4} )|(?<=\d{4}[./-]\d\d[./-]\d\d ))(\d\d)(\d\d)(\d\d)?$",
    )
]
_HALF = re.compile(r"(?<![a-z])([ap])\.? ?m\b\.?")
_OFFSET = re.compile(r" ?(utc|gmt)? ?([+-])(\d\d?)(?::?([0-5]\d))?(?!\d)")
_GREENWICH = re.compile(r"(?<![a-z])(?:utc|gmt|z)\b")
_ABBREVIATION = re.compile(r"(?<=[\d\s(])[A-Z]{1,4}T\b(?=\)?(?: \d{4})?$)")
_WORD = re.compile(r"[^\W\d_]+")
_NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?)([./ -]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")


class AmbiguousDate(ValueError):
    """Day and month could be either way round."""


class _UnknownWord(ValueError):
    pass


class Period(NamedTuple):
    """The stretch of time that a text names: a whole day, a whole minute, or an instant."""

    start: datetime
    length: Literal["day", "minute", "instant"]

    @property
    def end(self) -> datetime:
        if self.length == "day":
            return self.start.replace(hour=23, minute=59, second=59)
        return self.start.replace(second=59) if self.length == "minute" else self.start


def read_moment(text: str, zone: tzinfo | None, day_first: bool | None = None) -> datetime:
    """A date in any usual spelling. A day with no time lasts to its end, and so does a minute.

    Raises ValueError rather than guess the order of day and month, a year or a zone.
    """
    return read_period(text, zone, day_first).end


def day_comes_first(text: str) -> bool | None:
    """What a date such as 25/03/2027 reveals about the order; None if it reveals nothing."""
    found = _NUMERIC.search(text[:_LONGEST])
    return _revealed(int(found[1]), int(found[3])) if found else None


def _revealed(first: int, second: int) -> bool | None:
    return first > 12 if (first > 12) != (second > 12) else None


def read_period(text: str, zone: tzinfo | None = None, day_first: bool | None = None) -> Period:
    try:
        if len(text) > _LONGEST:
            raise _unreadable()
        plain = " ".join(normalize("NFKC", text).replace("\u2212", "-").split())
        start, length = _in_any_language(without_abbreviation(plain), day_first)
        if named := _abbreviation(plain):
            start = _abbreviated(start, zone, named[0])
        return Period(start if start.tzinfo else start.replace(tzinfo=zone), length)
    except ValueError as error:
        kind = AmbiguousDate if isinstance(error, AmbiguousDate) else ValueError
        raise kind(f"{text[:_LONGEST]!r} {error}") from None


def without_abbreviation(text: str) -> str:
    """The text without a zone such as EST."""
    named = _abbreviation(text)
    return text[: named.start()] + text[named.end() :] if named else text


def _abbreviation(text: str) -> re.Match[str] | None:
    named = _ABBREVIATION.search(text)
    words = ("gmt", "okt", "mrt", *MONTHS, *WEEKDAYS, *FILLERS)
    return named if named and named[0].lower() not in words else None


def _unreadable(kind: type[ValueError] = ValueError) -> ValueError:
    return kind("is not a date such as 2027-03-14 23:59")


def _abbreviated(start: datetime, zone: tzinfo | None, name: str) -> datetime:
    """An abbreviation means different zones around the world, so it can only confirm one."""
    for fold in (0, 1):
        if (moment := start.replace(tzinfo=start.tzinfo or zone, fold=fold)).tzname() == name:
            return moment
    raise ValueError(
        f"is ambiguous because of {name}; leave that out and set the time zone to a name such "
        "as America/New_York"
    )


def _in_any_language(text: str, day_first: bool | None) -> Period:
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            if 1990 < (moment := datetime.fromisoformat(text)).year < 2200:
                return Period(moment, "instant")
    text = _HALF.sub(r"\1m ", text.casefold())
    with suppress(_UnknownWord):
        return _in_english(text, day_first)
    readings, trouble = set(), _unreadable()
    for english in translations(text):
        try:
            readings.add(_in_english(english, day_first))
        except ValueError as error:
            trouble = error
    if len(readings) > 1:
        raise ValueError("is another date in each of two languages; write it as year-month-day")
    if not readings:
        raise trouble
    return readings.pop()


def _in_english(text: str, day_first: bool | None) -> Period:
    if "midnight" in text:
        raise ValueError("could mean the start or the end of that day; write 23:59 or 00:00")
    text = re.sub(r"(?:\b12(?:[:.]00)? ?)?\b(?:noon|midday)\b", " 12:00 ", text)
    text = re.sub(r"(?<=\d)t(?=\d)", " ", text).strip(" .")
    clock = next(filter(None, (pattern.search(text) for pattern in _CLOCKS)), None)
    if clock is None:
        text, greenwich = _GREENWICH.subn(" ", text)
        day = _read_day(text, day_first, timed=False)
        return Period(datetime.combine(day, time(), UTC if greenwich else None), "day")

    before, after, half = text[: clock.start()].strip(), text[clock.end() :].strip(), ""
    if found := _HALF.match(after):
        half, after = found[1], after[found.end() :].strip()
    elif found := _HALF.fullmatch(before, max(len(before) - 2, 0)):
        half, before = found[1], before[:-2]
    zone = None
    # In "9:00-10:00" the second time is the end of a range, so a minus needs more to go on.
    if (offset := _OFFSET.match(after)) and (
        offset[1] or offset[2] == "+" or clock[3] or ":" not in offset[0] or text[:4].isdigit()
    ):
        shift = timedelta(hours=int(offset[3]), minutes=int(offset[4] or 0))
        if shift > timedelta(hours=14):
            raise _unreadable()
        zone, after = timezone(-shift if offset[2] == "-" else shift), after[offset.end() :]
    rest, greenwich = _GREENWICH.subn(" ", f"{before} {after}")
    day = _read_day(rest, day_first, timed=True)
    start = datetime.combine(day, _read_clock(clock, half), zone or (UTC if greenwich else None))
    return Period(start, "instant" if clock[3] else "minute")


def _read_clock(clock: re.Match[str], half: str) -> time:
    hour, minute, second = (int(digits or 0) for digits in clock.groups())
    if half == "a" and hour <= 12:
        hour %= 12
    elif half == "p" and 0 < hour < 24:
        hour = hour % 12 + 12
    elif half:
        raise _unreadable()
    if (hour, minute, second) == (24, 0, 0):
        return time(23, 59, 59)
    if hour > 23 or minute > 59 or second > 59:
        raise _unreadable()
    return time(hour, minute, second)


def _read_day(text: str, day_first: bool | None, timed: bool) -> date:
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", " ", text)
    words, numbers = _WORD.findall(text), re.findall(r"\d+", text)
    if not all(word in MONTHS or word in WEEKDAYS or word in FILLERS for word in words):
        raise _unreadable(_UnknownWord)
    months = [MONTHS[word] for word in words if word in MONTHS]
    if not months and len(numbers) == 1 and len(digits := numbers[0]) == 8:
        numbers = [digits[:4], digits[4:6], digits[6:]]
    if len(months) > 1 or len(months) + len(numbers) > 3 or re.search(r"[^\w ,./'()@·-]", text):
        raise _unreadable()
    year_first = bool(numbers) and len(numbers[0]) == 4
    year = numbers.pop(0 if year_first else -1) if numbers else ""
    # In "March 14 at 17" the last number is an hour.
    short = len(year) == 2 and (timed or FILLERS.isdisjoint(words))
    if len(months) + len(numbers) < 2 or not (short or (len(year) == 4 and "1990" < year < "2200")):
        raise ValueError("needs a year, a month and a day, such as 2027-03-14")
    month, day = *months, *map(int, numbers)
    if not months and not year_first and month != day:
        if (revealed := _revealed(month, day)) is None and day_first is None and month <= 12:
            raise AmbiguousDate(
                "is ambiguous, since day and month could be either way round; "
                "write it as year-month-day, such as 2027-03-14"
            )
        if day_first if revealed is None else revealed:
            month, day = day, month
    try:
        return date(int(year) + 2000 * short, month, day)
    except (ValueError, OverflowError):
        raise _unreadable() from None
