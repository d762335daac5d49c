"""A table's column of dates."""

from datetime import datetime, timedelta, tzinfo

from classmark.assignment.deadline import day_comes_first, read_moment
from classmark.lms.table import Line, Table, read_number

_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def read_dates(
    table: Table, cells: list[tuple[Line, str]], zone: tzinfo | None = None
) -> dict[int, datetime]:
    """By line number. One 25/03/2027 settles the order of day and month for its whole column."""
    orders = {day_comes_first(text) for _, text in cells} - {None}
    day_first = orders.pop() if len(orders) == 1 else None
    dates = {}
    for line, text in cells:
        # A date whose cell has lost its format is saved as a count of days.
        if (days := read_number(text)) and 40_000 < days < 70_000:
            moment = _SPREADSHEET_EPOCH + timedelta(minutes=round(days * 24 * 60))
            text = f"{moment:%Y-%m-%d}" if days.is_integer() else f"{moment:%Y-%m-%d %H:%M}"
        try:
            dates[line.number] = read_moment(text, zone, day_first)
        except ValueError as error:
            raise table.error(line, str(error)) from None
    return dates
