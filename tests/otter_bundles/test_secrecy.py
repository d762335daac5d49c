"""What a student reads comes from a run that has seen no hidden test."""

import msgspec
import pytest

START = "import otter\ngrader = otter.Notebook('hw.ipynb')"
HOARDER = """
seen = []
def square(x):
    seen.append(x)
    raise ValueError(seen)
def mean(values):
    seen.append(values)
    raise ValueError(seen)
"""
SECRETS = ("731", "4099", "secret is")


def for_students(result):
    record = msgspec.to_builtins(result)
    for check in (check for question in record["questions"] for check in question["checks"]):
        check.pop("staff_message", None)
    return str({key: value for key, value in record.items() if key != "staff_output"})


@pytest.mark.parametrize(
    ("later", "told"),
    [
        ("grader.check('mean')", "ValueError: [3, [160.0, 180.0]]"),
        ("grader.check('square')", "ValueError: [3, 3]"),
        ("raise KeyError(seen)", "KeyError: [3]"),
        ("if len(seen) > 1: raise type(str(seen), (Exception,), {})", "It raised an exception"),
        ("raise KeyError(open('tests/square.py').read()[-160:])", "KeyError"),
        ("raise KeyError(open('tests/mean.py').read()[-160:])", "KeyError"),
        ("!echo {seen} > seen.txt", "echo [3]"),
        ("import os\nif len(seen) > 1: os.system(str(seen))", "a program or the network"),
        ("exec(f'while True: {seen}')", "ran out of time"),
    ],
)
def test_hidden_inputs_reach_no_message(grade, later, told):
    result = grade(START, HOARDER, "grader.check('square')", later)
    assert told in for_students(result)
    assert not any(secret in for_students(result) for secret in SECRETS)
    assert "731" in msgspec.json.encode(result).decode()  # staff do see it


def test_no_file_in_reach_of_that_run_holds_a_hidden_case(grade):
    search = """
import glob
files = glob.glob("../**/*.py", recursive=True)
raise KeyError(len(files) > 4, [name for name in files if "53" + "4361" in open(name).read()])
"""
    assert "KeyError: (True, [])" in for_students(grade(search))
