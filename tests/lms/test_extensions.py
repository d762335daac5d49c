from datetime import datetime

import pytest

from classmark.errors import UserError
from classmark.lms.extensions import read_extensions
from lms_files import write

END = datetime(2027, 3, 15, 23, 59, 59)


@pytest.fixture
def read(tmp_path):
    return lambda content: read_extensions(write(tmp_path / "e.csv", content))


@pytest.mark.parametrize(
    ("table", "granted"),
    [
        ("student,due\ns,2027-03-15\n", (END, 0, 0)),
        ("Spring\n\nUser Name;New due date;Why\n;;\nS;15.03.2027 23.59;ill\n", (END, 0, 0)),
        ('Name,Until\n"Synthetic, Cedar","Mar 15, 2027"\n', (END, 0, 0)),
        ("student,extension\ns,3/15/27\n", (END, 0, 0)),
        ("student,extension\ns,46461\n", (END, 0, 0)),
        ("student,due,days\ns,46461,3\n", (END, 3, 0)),
        ("student,due,days\ns,-,3\nt,,\n", (None, 3, 0)),
        ("student;days\ns;1,25\nS;1,25\n", (None, 1, 6)),
        ("student,days\ns,1.25E+00\n", (None, 1, 6)),
        ("email\textension\r\ns@example.edu\t24 h\r\n", (None, 0, 24)),
        ("student,days,hours\ns,1 week,12\n", (None, 7, 12)),
        ("student,days\ns,0\n", (None, 0, 0)),
    ],
)
def test_extensions_as_people_save_them(read, table, granted):
    assert [(e.until, e.days, e.hours) for e in read(table)] == [granted]


def test_an_extension_knows_its_person_and_line(read):
    (extension,) = read("Student ID,Name,Days\n\n007,Ash Synthetic,2\n")
    assert (str(extension.person), extension.line) == ("Ash Synthetic (007)", 3)


def test_moodles_status_outweighs_its_due_date(read):
    (extension,) = read(
        "Identifier,Status,Due date\n"
        "Participant 1,Submitted - Extension granted until: 15 March 2027,14 March 2027\n"
    )
    assert extension.until == END


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("student,due\n\ns,04/03/2027\n", "line 3: '04/03/2027' is ambiguous"),
        ("student,days\ns,1,5\n", "line 2: there are more cells"),
        ("student,days\ns,a few\n", "line 2: 'a few'"),
        ("student,days\ns,-1\n", "line 2: '-1'"),
        ("student,days\ns,400\n", "more than a year"),
        ("student,days\ns,1\ns,2\n", "line 3: .* line 2"),
        ("student,days,due\ns,0,\nS,,2027-03-15\n", "line 3: .* line 2"),
        ("student,days\ns,1\n,2\n", "line 3: '2' has no student"),
        ("student,due,new due\ns,1,2\n", "Keep only"),
        ('student,days,why\nr,1,"ill\ns,2,"away"\n', "line 2: a quote"),
        ("s,2\n", "no header line"),
    ],
)
def test_unclear_extensions(read, table, message):
    with pytest.raises(UserError, match=message):
        read(table)
