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
