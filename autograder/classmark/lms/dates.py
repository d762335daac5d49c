"""A table's column of dates."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from classmark.assignment.dates import Period, day_comes_first, read_period
from classmark.lms.table import read_number

_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def read_dates(cells: Mapping[int, str]) -> dict[int, Period | ValueError]:
    """Each cell's date, or what is wrong with it.

    One 25/03/2027 settles the order of day and month for its whole column.
    """
    texts = set(cells.values())
    orders = set(map(day_comes_first, texts)) - {None}
    day_first = orders.pop() if len(orders) == 1 else None
    dates = {text: _read_date(text, day_first) for text in texts}
    return {number: dates[text] for number, text in cells.items()}


def _read_date(text: str, day_first: bool | None) -> Period | ValueError:
    # A date whose cell has lost its format is saved as a count of days.
    if (days := read_number(text)) and 40_000 < days < 70_000:
        moment = _SPREADSHEET_EPOCH + timedelta(minutes=round(days * 24 * 60))
        return Period(moment, "day" if days.is_integer() else "minute")
    try:
        return read_period(text, None, day_first)
    except ValueError as error:
        return error.with_traceback(None)
