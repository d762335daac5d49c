"""Where the reports lie within the output folder."""

SHEET = "grades.csv"
FEEDBACK = "feedback"
REPORT = "report"
INDEX = f"{REPORT}/index.html"
STUDENTS = f"{REPORT}/students"
PAIRS = f"{REPORT}/pairs"
STATE = f"{REPORT}/.state"
LOCK = f"{REPORT}/.lock"
FOLDERS = (FEEDBACK, REPORT, STUDENTS, PAIRS)


def own_files(page: str) -> tuple[str, ...]:
    """The staff's page about a student and the student's own, if there is a page."""
    return (f"{STUDENTS}/{page}", f"{FEEDBACK}/{page}") if page else ()
