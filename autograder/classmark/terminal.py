"""Text from outside, made safe to print or to put in a spreadsheet."""

import re

# Control characters other than tab and newline, and those that reverse the reading direction.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out the characters with which a file's name or contents could steer a terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def printable_line(text: str) -> str:
    """Newlines are spelt out too, so that a name cannot pass for a line of the output."""
    return printable(text).replace("\n", "\\n")


def spreadsheet_text(value: str) -> str:
    """Keep a spreadsheet from running the value as a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def spreadsheet_number(points: float | None) -> str:
    return "" if points is None else f"{round(points, 6) + 0.0:.12g}"
