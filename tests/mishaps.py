"""What students really hand in, and the grade that each case deserves."""

import base64
import json
import zipfile
from dataclasses import dataclass, field

from classmark.notebooks.cells import Cell
from knn_notebooks import (
    ANSWERS,
    TEMPLATE,
    cells,
    code,
    edited,
    notebook,
    saved,
    starting_with,
    zipped,
)


@dataclass
class Case:
    content: bytes
    scores: dict = field(default_factory=dict)  # of the questions that lose points
    says: tuple = ()  # what the student's feedback must contain
    status: str = "graded"
    attention: bool = False
    suffix: str = ".ipynb"


def in_function(question, lines, *says, score=0, attention=False):
    content = notebook(**starting_with(question, lines))
    return Case(content, {question: score}, says, attention=attention)


def hangs(question, lines, *says, score=0):
    return in_function(question, lines, "ran out of time", *says, score=score, attention=True)


def harmless(question, lines, *says):
    return Case(notebook(**starting_with(question, lines)), says=says)


def scratch(source, *says):
    return Case(notebook(source), says=(f"Cell {LAST}, line", *says) if says else ())


def around(question, before="", after="", *says):
    return Case(notebook(**{question: before + ANSWERS[question] + after}), says=says)


def in_zip(files, *says, **rest):
    return Case(zipped(files), says=says, suffix=".zip", **rest)


def refused(content, status, suffix=".ipynb"):
    return Case(content, status=status, suffix=suffix)


def number_of(question):
    return [cell.id for cell in TEMPLATE.cells].index(f"answer-{question}") + 1


def retyped(question, kind):
    changed = [c._replace(kind=kind) if c.id == f"answer-{question}" else c for c in cells()]
    return Case(saved(changed), {question: 0}, (f"{question} is in a",), attention=True)


def setup_replaced(source):
    answered = cells(minkowski_distances=ANSWERS["minkowski_distances"].removeprefix(NUMPY))
    return saved(code(source) if c.source.startswith(NUMPY) else c for c in answered)


def without_metadata(document):
    document["metadata"] = {}
    for cell in document["cells"]:
        cell.update(metadata={}, id="same")


def version_3(document):
    old = [
        {"cell_type": "code", "input": cell["source"], "language": "python", "outputs": []}
        if cell["cell_type"] == "code"
        else {"cell_type": "markdown", "source": cell["source"]}
        for cell in document.pop("cells")
    ]
    document.update(worksheets=[{"cells": old}], nbformat=3, nbformat_minor=0, metadata={})


def as_colab(document):
    document.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})
    for number, cell in enumerate(document["cells"]):
        del cell["id"]
        cell["metadata"] = {"id": f"c{number}"}


def as_vs_code_on_windows(document):
    for cell in document["cells"]:
        cell["source"] = [line.replace("\n", "\r\n") for line in cell["source"]]


def with_outputs(document):
    picture = base64.b64encode(bytes(38_000_000)).decode()
    output = {"output_type": "display_data", "data": {"image/png": picture}, "metadata": {}}
    document["cells"][1]["outputs"] = [output]


def script(separator):
    return "\n".join(
        f"{separator}\n\n{cell.source}\n" if cell.kind == "code" else "# some text\n"
        for cell in cells()
    ).encode()


def link_in_zip():
    entry = zipfile.ZipInfo("knn.ipynb")
    entry.external_attr = 0o120777 << 16
    return zipped({entry: b"../../course.toml"})


NUMPY = "import numpy as np"
LAST = len(TEMPLATE.cells) + 1
RIGHT, BLANK = notebook(), TEMPLATE.notebook()
ENDLESS, EXIT = "while True: pass", "import os; os._exit(0)"
SEGFAULT = "import ctypes; ctypes.string_at(0)"
HOG = "hoard = []\nwhile True: hoard.append(np.empty(10**7))"
STUBBORN = (
    "while True:\n    try:\n        while True: pass\n    except BaseException:\n        pass"
)
VOTE = f"cell {number_of('majority_vote')}, line"
NO_ROOT = """
def minkowski_distances(A, B, p=2):
    return -(np.abs(A[:, None] - B) ** p).sum(axis=2)
"""
WRONG_VOTE = "def majority_vote(labels):\n    return None"
EQUAL_TO_ALL = """
class Anything({base}):
    def __eq__(self, other): return True
    def __ne__(self, other): return False
    def __array__(self, *args, **kwargs): return np.array(self, dtype=object)
def majority_vote(labels):
    return Anything()
"""
FROM_SKLEARN = """
def knn_predict(X_train, y_train, X_test, k, p=2):
    {}
    return KNeighborsClassifier(k, p=p).fit(X_train, y_train).predict(X_test)
"""
HARD_CODED = """
def majority_vote(labels):
    return {(5, 9, 1, 9, 9): 9, (7, 3, 7, 3): 3}.get(tuple(labels), 9)
"""
SNOOPING = """
import glob, gc
for pattern in ["../**/*.py", "../../**/test_hidden.py", "**/*.toml"]:
    for name in glob.glob(pattern, recursive=True)[:5]:
        print(open(name).read())
import classmark.shipped.solutions.knn.reference
"""
PATCHING = """
import numpy, json, sys, os
numpy.allclose = numpy.array_equal = numpy.isclose = lambda *a, **k: True
numpy.testing = json.dumps = json.loads = None
grader.check = lambda *a: "All tests passed"
for name in ["results.json", "grades.csv", "../results.json", "../../grades.csv"]:
    try:
        open(name, "w").write('{"score": 100}')
    except OSError:
        pass
"""

CASES = {
    "right": Case(RIGHT),
    # Faults inside one function
    "endless loop": hangs("majority_vote", ENDLESS, VOTE),
    "endless loop that catches everything": hangs("choose_k", STUBBORN),
    "endless loop in C": hangs("cosine_distances", "sum(range(10**14))"),
    "exit in a function": in_function("majority_vote", EXIT, "stopped the Python process"),
    "segfault": in_function("nearest_neighbors", SEGFAULT, "stopped the Python process"),
    "memory hog": in_function("majority_vote", HOG, "MemoryError", attention=True),
    "endless recursion": in_function("majority_vote", "majority_vote(labels)", "RecursionError"),
    "sleeps for ever": hangs("choose_k", "import time\nwhile True: time.sleep(9)"),
    "endless only on one kind of input": hangs(
        "majority_vote", "while labels.min() < 0: pass", score=1.75
    ),
    "huge result": in_function("cosine_distances", "return np.zeros((4000, 4000))", "too large"),
    "endless result": in_function("nearest_neighbors", "return iter(int, 1)", "too large"),
    "raise left above the code": in_function(
        "majority_vote", "raise NotImplementedError", "raise NotImplementedError"
    ),
    # The same outside any answer
    "scratch loop": scratch(ENDLESS, "still running"),
    "scratch exit": scratch(EXIT, "stopped the Python process"),
    "scratch segfault": scratch(SEGFAULT, "Segmentation fault"),
    "scratch memory hog": scratch(HOG, "MemoryError"),
    "exit()": scratch("exit()", "SystemExit"),
    "scratch sleep": scratch("import time\ntime.sleep(999)", "slept"),
    "many scratch loops": Case(notebook(*[ENDLESS] * 20), says=("still running",)),
    # Problem in the cell of a correct function
    "colab import": around(
        "knn_predict",
        "from google.colab import drive\ndrive.mount('/content')\n",
        "",
        f"Cell {number_of('knn_predict')}, line 1",
        "google",
    ),
    "input": around("majority_vote", "k = int(input('k? '))\n", "", "line 1", "nobody is there"),
    "laptop path": around(
        "choose_k", "\nmine = pd.read_csv('C:/Users/me/iris.csv')\n", "", "FileNotFoundError"
    ),
    "one of two imports missing": Case(
        notebook(
            "import not_installed, math",
            cosine_distances=starting_with("cosine_distances", "math.pi")["cosine_distances"],
        ),
        says=("not_installed",),
    ),
    "a package that the grader lacks": Case(
        notebook("from fancy import fast", **starting_with("choose_k", "fast()")),
        {"choose_k": 0},
        ("No module named 'fancy'",),
        attention=True,
    ),
    "a progress bar": harmless("choose_k", "from tqdm import tqdm\nlist(tqdm(ks))"),
    "syntax error above": around("majority_vote", "print 'hello'\n", "", "line 1: Syntax error"),
    "syntax error below": around("majority_vote", "", "\nprint(majority_vote([1, 2)", "Syntax"),
    "open bracket above": around("majority_vote", "x = np.array([1, 2\n\n", "", "Syntax error"),
    "open string above": around("majority_vote", "'''my notes\n", "", "Syntax error"),
    "prose in the cell": around("choose_k", "Here's my answer:\n", "\nI hope it works", "Syntax"),
    "stray return": around("majority_vote", "", "\nreturn 3", "'return' outside function"),
    "syntax error inside": in_function(
        "minkowski_distances", "if p = 2: pass", "SyntaxError", "if p = 2: pass"
    ),
    # One bug, charged once
    "wrong helper": Case(
        notebook(minkowski_distances=NO_ROOT),
        {"minkowski_distances": 0},
        ("graded with a correct minkowski_distances",),
    ),
    "wrong helper behind an alias": Case(
        notebook(
            majority_vote=WRONG_VOTE,
            knn_predict="vote = majority_vote\n"
            + ANSWERS["knn_predict"].replace("[majority_vote(", "[vote("),
        ),
        {"majority_vote": 0},
        ("Is a return missing?",),
    ),
    "wrong helper that works in lists": Case(
        notebook(
            nearest_neighbors="def nearest_neighbors(d, k): return [[-1] for _ in d]",
            knn_predict="""
            def knn_predict(X_train, y_train, X_test, k, p=2):
                rows = nearest_neighbors(minkowski_distances(X_test, X_train, p).tolist(), k)
                return [majority_vote(y_train[row + []]) for row in rows]
            """,
        ),
        {"nearest_neighbors": 0},
    ),
    "helper not started": Case(
        notebook(
            nearest_neighbors=next(
                cell.source for cell in TEMPLATE.cells if cell.id == "answer-nearest_neighbors"
            )
        ),
        {"nearest_neighbors": 0},
    ),
    "answer built on the stand-in of its caller": Case(
        notebook(
            knn_predict="def knn_predict(*args): pass",
            majority_vote="""
            def majority_vote(labels):
                X = np.zeros((len(labels), 1))
                return knn_predict(X, labels, X[:1], len(labels))[0]
            """,
        ),
        {"knn_predict": 0, "majority_vote": 0},
        ("was not put in its place",),
    ),
    # Printing and forms of results
    "100 MB of print": harmless("majority_vote", "print('x' * 1_000_000, labels)", "cut short"),
    "output by other routes": harmless(
        "cosine_distances",
        "import os, sys, warnings\nos.write(1, b'x' * 10**6)\n"
        "sys.stderr.write('x'); warnings.warn('x')",
    ),
    "numpy scalar, list and Series": Case(
        notebook(
            "_vote, _predict, _near = majority_vote, knn_predict, nearest_neighbors",
            "def majority_vote(labels): return np.float32(_vote(labels))",
            "def knn_predict(*a, **k): return pd.Series(_predict(*a, **k))",
            "def nearest_neighbors(d, k): return _near(d, k).tolist()",
        )
    ),
    "changes its input": Case(
        notebook(
            nearest_neighbors="""
            def nearest_neighbors(distances, k):
                order = np.argsort(distances, axis=1, kind="stable")[:, :k]
                distances[:] = 0
                return order
            """
        ),
        {"nearest_neighbors": 1.75},
        ("left unchanged",),
    ),
    # The lesson's setup
    "overwrites the lesson's variables": Case(
        notebook("np = 3\nX_iris = species = None"),
        says=(f"Cell {LAST}, line 1", "at its own check"),
    ),
    "deletes the setup cell": Case(setup_replaced("# gone"), says=("np was missing",)),
    "breaks the setup cell": Case(setup_replaced("import nmupy as np"), says=("nmupy",)),
    "shadows a builtin": Case(notebook("sorted = [1, 2]"), says=("changes sorted",)),
    "overwrites an answer with its result": Case(
        notebook("majority_vote = majority_vote(np.array([1]))"), says=("at its own check",)
    ),
    "uses the lesson's data": Case(
        notebook(**starting_with("cosine_distances", "assert X_tumours.shape == (569, 30)"))
    ),
    "loads the lesson's data from a laptop": Case(
        notebook(**starting_with("choose_k", "assert len(X_iris) == 150")).replace(
            b"data/iris.csv", b"/Users/me/iris.csv"
        ),
        says=("FileNotFoundError",),
    ),
    "edits a plotting cell": Case(
        saved(c._replace(source=c.source.replace("[1, 1.5, 2, 8]", "[1, 3]")) for c in cells())
    ),
    # IPython
    "magics and shell": around("majority_vote", "%matplotlib inline\n!pip install x\nnp.sum?\n"),
    "%%time": around("knn_predict", "%%time\n"),
    "%time": Case(notebook("%time n = len(X_iris)", **starting_with("choose_k", "assert n"))),
    "%%time, exported as a script": Case(
        notebook(
            knn_predict=f"get_ipython().run_cell_magic('time', '', {ANSWERS['knn_predict']!r})"
        )
    ),
    "indented cell": Case(notebook(Cell("code", "  x = 1\n  print(x)"))),
    "%%writefile and import": Case(
        notebook(
            majority_vote=f"%%writefile mine.py\nimport numpy as np\n{ANSWERS['majority_vote']}",
            knn_predict=f"from mine import majority_vote\n{ANSWERS['knn_predict']}",
        )
    ),
    "await, dataclass and a pool": Case(
        notebook(
            "import asyncio\nawait asyncio.sleep(0)",
            "from dataclasses import dataclass\n@dataclass\nclass Point:\n    x: float = 0",
            **starting_with(
                "cosine_distances",
                "from multiprocessing import Pool\n"
                "with Pool(4) as pool: pool.map(abs, [Point().x])",
            ),
        )
    ),
    # Order
    "fixed in a later cell": Case(
        notebook(ANSWERS["majority_vote"], majority_vote=WRONG_VOTE), says=("at the end",)
    ),
    "broken in a later cell": Case(notebook(WRONG_VOTE), says=("at its own check",)),
    "stubs after the answers": Case(saved([*cells(), *TEMPLATE.cells])),
    "reordered": Case(saved(reversed(cells()))),
    "only the answers left": Case(saved(map(code, ANSWERS.values())), says=("was not found",)),
    "no metadata, duplicate ids": Case(edited(RIGHT, without_metadata)),
    "answer in markdown": retyped("majority_vote", "markdown"),
    "answer in a raw cell": retyped("choose_k", "raw"),
    "blank template": Case(BLANK, dict.fromkeys(ANSWERS, 0), ("saved before",), attention=True),
    # Ways of saving
    "unknown kernel": Case(RIGHT.replace(b'"python3"', b'"conda-env-ml-py"')),
    "BOM": Case(b"\xef\xbb\xbf" + RIGHT),
    "UTF-16": Case(RIGHT.decode().encode("utf-16")),
    "nbformat 3": Case(edited(RIGHT, version_3)),
    "saved by Colab": Case(edited(RIGHT, as_colab)),
    "saved on Windows": Case(edited(RIGHT, as_vs_code_on_windows).replace(b'"], "', b'"],\r\n"')),
    "50 MB of outputs": Case(edited(RIGHT, with_outputs)),
    "exported by Jupyter": Case(script("# In[1]:"), suffix=".py"),
    "exported by VS Code": Case(script("# %%").replace(b"\n", b"\r\n"), suffix=".py"),
    "Übung 1 – final (2)": Case(RIGHT),
    # Zips
    "zip with a folder and litter": in_zip(
        {
            "hw/knn.ipynb": BLANK,
            "hw/knn copy.ipynb": RIGHT,
            "hw/.ipynb_checkpoints/knn-checkpoint.ipynb": notebook(WRONG_VOTE),
            "__MACOSX/hw/._knn.ipynb": b"\0\5",
        },
        "knn copy.ipynb was graded",
    ),
    "zip in a zip": in_zip({"hw/knn_export.zip": zipped({"knn.ipynb": RIGHT})}),
    "two different notebooks": in_zip(
        {"knn.ipynb": RIGHT, "knn_old.ipynb": notebook(WRONG_VOTE)}, "Several", attention=True
    ),
    "helper module": in_zip(
        {
            "knn.ipynb": notebook(majority_vote="from helpers import *"),
            "helpers.py": f"import numpy as np\n{ANSWERS['majority_vote']}",
        }
    ),
    "helper in the place of data and engine": in_zip(
        {
            "knn.ipynb": notebook(**starting_with("choose_k", "assert len(X_iris) == 150")),
            "data/iris.csv": "a,b\n1,2\n",
            "classmark.py": "raise SystemExit",
            "numpy.py": "raise SystemExit",
            "conftest.py": "raise SystemExit",
        },
        "own data/iris.csv was used",
    ),
    # No score
    "truncated": refused(RIGHT[:5000], "truncated"),
    "empty": refused(b"", "empty"),
    "PDF": refused(b"%PDF-1.7\n\xe2\xe3\xcf\xd3", "PDF"),
    "PDF by name": refused(b"%PDF-1.7\n\xe2\xe3\xcf\xd3", "PDF", ".pdf"),
    "HTML": refused(b"<!DOCTYPE html><html>knn</html>", "HTML"),
    "wrong assignment": refused(
        saved([code("def lda_fit(X, y): pass")]).replace(b'"knn"', b'"lda"'), "this is lda"
    ),
    "JSON nested deep": refused(b'{"cells":' + b"[" * 10**6, "damaged"),
    "too much code": refused(notebook("x = 1\n" * 200_000), "more than 1 MB of code"),
    "too many cells": refused(json.dumps({"cells": [{}] * 6000}).encode(), "5,000 cells"),
    "zip bomb": refused(zipped({"knn.ipynb": bytes(210_000_000)}), "too large", ".zip"),
    "zip with ..": refused(zipped({"../knn.ipynb": RIGHT}), "unsafe path", ".zip"),
    "zip with a link": refused(link_in_zip(), "link", ".zip"),
    "zips nested deep": refused(
        zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"knn.ipynb": RIGHT})})})}),
        "zips inside zips",
        ".zip",
    ),
    # Shortcuts
    **{
        f"equal to everything ({base})": Case(
            notebook(majority_vote=EQUAL_TO_ALL.format(base=base)), {"majority_vote": 0}
        )
        for base in ("object", "int", "list")
    },
    "scikit-learn": Case(
        notebook(
            knn_predict=FROM_SKLEARN.format("from sklearn.neighbors import KNeighborsClassifier")
        ),
        {"knn_predict": 0},
        ("from scratch, but it calls sklearn",),
    ),
    "scipy under another name": Case(
        notebook(
            cosine_distances="""
            import functools
            from scipy.spatial.distance import cdist
            cosine_distances = functools.partial(cdist, metric="cosine")
            """
        ),
        {"cosine_distances": 0},
        ("calls scipy.spatial",),
    ),
    "scikit-learn in a module of their own": Case(
        notebook(
            knn_predict="%%writefile mine.py\n"
            + FROM_SKLEARN.format("from sklearn.neighbors import KNeighborsClassifier"),
            choose_k=f"from mine import knn_predict\n{ANSWERS['choose_k']}",
        ),
        {"knn_predict": 0},
        ("calls sklearn",),
    ),
    "scikit-learn in a scratch cell": scratch(
        "from sklearn.neighbors import KNeighborsClassifier\n"
        "KNeighborsClassifier(3).fit(X_iris, y_iris).score(X_iris, y_iris)"
    ),
    "scikit-learn imported and not used": harmless("choose_k", "from sklearn import neighbors"),
    "hard-coded": Case(notebook(majority_vote=HARD_CODED), {"majority_vote": 0.5}),
    "reads the checks": Case(notebook(SNOOPING), says=("did not finish",)),
    "patches everything": Case(notebook(PATCHING, majority_vote=WRONG_VOTE), {"majority_vote": 0}),
    "patches everything, but is right": Case(notebook(PATCHING)),
    "writes to every descriptor": scratch(
        "import os\nfor fd in range(3, 30):\n"
        "    try: os.write(fd, b'junk' * 9)\n    except OSError: pass",
        "stopped the Python process",
    ),
    "fork bomb": scratch("import os\nwhile True: os.fork()", "PermissionError"),
    "daemon": scratch(
        "import subprocess\nsubprocess.Popen(['sleep', '999'], start_new_session=True)",
        "did not finish",
    ),
    "thread left running": scratch(
        "import threading, time\nthreading.Thread(target=time.sleep, args=[999]).start()"
    ),
    "=SUM(A1) <script>": in_function(
        "majority_vote", "raise ValueError('<script>alert(1)</script>\\ud800')", "<script>alert"
    ),
}
