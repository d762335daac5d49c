"""The first line of a cell, which says what the cell is and so who may see it."""

import ast
import difflib
import re
from typing import Any, NamedTuple

from classmark.assignment.config import suggestion
from classmark.assignment.solution_marks import Complaint

ANSWERS = ("question", "exercise")
CHECKS = ("public", "hidden")
LOAD_EXTENSION = re.compile(r"(?m)^%(?:re)?load_ext +classmark *(?:#.*)?$")
_IN_TEXT = ("settings", "question", "staff", "lesson")
_ROLES = (*_IN_TEXT, "exercise", *CHECKS, "mistake", "correct")
_OPTIONS = {"question": ["points", "extra_credit", "banned", "choices"]}
_OPTIONS |= {role: ["points", "seconds"] for role in CHECKS}

_MARKER = re.compile(
    r"# ?(?:(question|mistake|public|hidden) *:(.*)|(settings|exercise|public|hidden|correct"
    r"|staff|lesson))"
)
_LIKE_A_MARKER = re.compile(
    r"(?i)[#%][# \t%|:!]*([a-z]+)(?:[ _-](?:tests?|checks?|cell|only|notes?|solution|answer))?"
    r" *(?:\d* *#*|[:,=(].*)"
)
_SOUND_SECRET = "answer hide ignore instructor private rubric secret solution teacher test"
_HEADINGS = ("answer", "exercise", "lesson", "question", "settings", "test")  # of honest text too
_LACKS_A_PART = re.compile(r"(?i)#+ *question *: *\w+ *(,|$)|# ?(mistake\b|question [a-z]\w+$)")
_NAME_AND_POINTS = re.compile(r"[#<!*_ -]*\w+ *: *\w+[, ]+points ?=")
_HAS_OPTIONS = re.compile(rf"#.*\bpoints ?=|{_NAME_AND_POINTS.pattern}")
_ESCAPE = "If the cell is for students, put a line `# lesson` at its top."


class Marker(NamedTuple):
    role: str
    name: str = ""  # of a question
    options: dict[str, Any] = {}  # noqa: RUF012
    hint: str = ""


def read_marker(line: str, is_code: bool, complain: Complaint) -> Marker | None:
    """`line` is the first of its cell that is not blank."""
    if not (found := _MARKER.fullmatch(line.strip())):
        return None
    role, rest = found[1] or found[3], (found[2] or "").strip()
    if not is_code and role not in _IN_TEXT:
        raise complain(1, f"`# {role}` marks a code cell. Change the cell's type. {_ESCAPE}")
    if role == "mistake":
        if not rest:
            raise complain(1, "give the hint after the colon: `# mistake: HINT`.")
        return Marker(role, hint=rest)
    name, _, options = ("", "", rest) if "=" in rest.partition(",")[0] else rest.partition(",")
    name = name.strip()
    if (name or role == "question") and not re.fullmatch(r"\w+", name):
        raise complain(1, f"write this marker as `# {role}: NAME, points=2`.")
    marker = Marker(role, name, _options(role, options, complain))
    if role == "question" and "points" not in marker.options:
        raise complain(1, f"give its points: `# question: {name}, points=2`.")
    return marker


def _options(role: str, text: str, complain: Complaint) -> dict[str, Any]:
    try:
        match ast.parse(f"options({text}\n)", mode="eval").body:
            case ast.Call(func=ast.Name(), args=[], keywords=keywords):
                options = {str(k.arg): ast.literal_eval(k.value) for k in keywords}
            case _:
                raise ValueError(text)
    except (SyntaxError, ValueError, TypeError):
        example = 'points=2, extra_credit=True, banned=["scipy"]'
        example = example if role == "question" else "points=2, seconds=0.5"
        raise complain(1, f"write the options as Python's arguments: `{example}`.") from None
    for key in options:
        if key not in _OPTIONS[role]:
            raise complain(1, f"`# {role}` has no option {key}. {suggestion(key, _OPTIONS[role])}")
    return options


def refuse_lookalike(line: str, number: int, is_code: bool, complain: Complaint) -> None:
    """A line that was meant as a marker would otherwise send its cell to the students."""
    line = line.strip()
    like = _LIKE_A_MARKER.fullmatch(line if is_code else f"#{line.strip('<!->*_ ')}")
    word = like[1].lower() if like else ""
    known = [w for w in (*_ROLES, *_SOUND_SECRET.split()) if is_code or w not in _HEADINGS]
    close = difflib.get_close_matches(
        word, [w for w in known if abs(len(w) - len(word)) < 2], 1, 0.8
    )
    if close or _LACKS_A_PART.match(line) or _HAS_OPTIONS.match(line):
        markers = "`# question: NAME, points=2`, `# mistake: HINT`, " + ", ".join(
            f"`# {role}`" for role in _ROLES if role not in ("question", "mistake", "lesson")
        )
        raise complain(number, f"`{line}` is not a marker. They are {markers}. {_ESCAPE}")


def refuse_late_marker(line: str, number: int, complain: Complaint) -> None:
    if _MARKER.fullmatch(line.rstrip()) or _NAME_AND_POINTS.match(line):
        problem = f"`{line.strip()}` only counts as a cell's first line."
        raise complain(number, f"{problem} Split the cell here, or reword the comment.")
