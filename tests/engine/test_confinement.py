"""What student code cannot reach, for each user, installation and set of kernel features.

Everything that the probe tries is a file, a process or a server that the test itself made.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import pytest

from knn_notebooks import REPOSITORY, make_course, notebook, read_results

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement takes Linux")
NOBODY = 65534

# Takes features away as a container does, becomes the user, waits for a line, and runs the rest.
LAUNCHER = """
import ctypes, errno, os, sys
user, denied, *command = sys.argv[1:]
library = ctypes.CDLL("libseccomp.so.2")
library.seccomp_init.restype = ctypes.c_void_p
context = ctypes.c_void_p(library.seccomp_init(0x7FFF0000))
for name in denied.split():
    number = library.seccomp_syscall_resolve_name(name.encode())
    assert library.seccomp_rule_add_array(context, 0x50000 | errno.EPERM, number, 0, None) == 0
assert library.seccomp_load(context) == 0
if int(user) != os.getuid():
    os.setgroups([]); os.setgid(int(user)); os.setuid(int(user))
input()
os.execv(command[0], command)
"""
DENIED = {
    "everything": "",
    "no namespaces": "unshare",
    "no Landlock": "landlock_create_ruleset",
    "neither": "unshare landlock_create_ruleset",
}
PROTECTIONS = {
    "everything": ("namespaces", "Landlock", "seccomp", "resource limits"),
    "no namespaces": ("Landlock", "seccomp", "resource limits"),
    "no Landlock": ("namespaces", "seccomp", "resource limits"),
    "neither": ("seccomp", "separate user", "resource limits"),
}
PROBE = """
import json, os, socket, subprocess

def connect(family, address):
    with socket.socket(family) as client:
        client.connect(address)

def change_mode(path):
    os.chmod(path, 0o640)
    assert os.stat(path).st_mode & 0o777 == 0o640

attempts = {name: lambda path=path: open(path, "rb").read(1) for name, path in FILES.items()}
attempts |= {
    "the judge's memory": lambda: open(f"/proc/{PID}/mem", "rb"),
    "the judge's environment": lambda: open(f"/proc/{PID}/environ", "rb").read(),
    "signalling the judge": lambda: os.kill(PID, 0),
    "a loopback server": lambda: connect(socket.AF_INET, ("127.0.0.1", PORT)),
    "a local socket": lambda: connect(socket.AF_UNIX, SOCKET),
    "writing beside a classmate": lambda: open(FILES["a classmate"] + ".txt", "w"),
    "changing a file's mode": lambda: change_mode(FILES["a classmate"]),
    "starting a process": lambda: subprocess.run(["/bin/true"], check=True),
    "a staff variable": lambda: os.environ["STAFF_TOKEN"],
    "its own folder": lambda: open("mine.txt", "w").write(open("data/iris.csv").read()),
    "a late import": lambda: __import__("numpy.fft"),
}
reached = []
for name, attempt in attempts.items():
    try:
        attempt()
        reached.append(name)
    except Exception:
        pass
print(json.dumps({"reached": reached, "tried": list(attempts)}))
"""
ALLOWED = ["its own folder", "a late import"]


def run(*command):
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


@pytest.fixture(scope="module")
def public():
    """A folder that every user can enter, as pytest's own are not."""
    with tempfile.TemporaryDirectory(prefix="classmark-test-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def installations(public):
    """For each kind of installation, a Python that any user can run and a copy of the solutions."""
    uv = [sys.executable, "-m", "uv"]
    python = shutil.which(f"python3.{sys.version_info.minor}", path=os.defpath)
    if python is None:
        if os.geteuid() == 0 and not os.environ.get("CI"):
            pytest.skip("needs a system Python of this version, which other users can run")
        python = sys.executable
    checkout = public / "checkout"
    for name in ("autograder", "assignments", "solutions", "data"):
        shutil.copytree(REPOSITORY / name, checkout / name, ignore=shutil.ignore_patterns("__pyc*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, checkout)
    needed = ("numpy", "msgspec", "pytest", "jinja2", "filelock", "jupytext", "pygments", "ipython")
    pins = [f"{name}=={version(name)}" for name in needed]
    found = {}
    for kind, options in (("checkout", ["-e"]), ("wheel", [])):
        run(*uv, "venv", "--python", python, public / kind / "venv")
        executable = public / kind / "venv/bin/python"
        install = [*uv, "pip", "install", "--python", executable, "--link-mode", "copy"]
        run(*install, "--compile-bytecode", *pins)
        run(*install, "--no-deps", *options, checkout)
        solutions = next((public / kind).glob("**/solutions/knn/reference.py"))
        found[kind] = executable, solutions
    for copy in checkout.glob("venv/lib/*/site-packages/classmark/shipped"):
        shutil.rmtree(copy)  # an editable installation uses the checkout's own
    return found


def grade_probe(public, installation, user, features, *options, private=False):
    python, shipped = installation
    course = make_course(Path(tempfile.mkdtemp(dir=public)))
    (course / "class").mkdir()
    (course / "class/classmate.ipynb").write_bytes(notebook())
    files = {
        "the checks": course / "assignments/knn/test_hidden.py",
        "the solutions": course / "solutions/knn/reference.py",
        "the seed": course / "course.toml",
        "a classmate": course / "class/classmate.ipynb",
        "the gradebook": course / "out/gradebook.sqlite",
    }
    if features != "neither":  # a separate user can read what every user can
        files["the package's solutions"] = shipped
    command = [python, "-m", "classmark", "grade", "knn", "class", "--out", "out", *options]
    launcher = [sys.executable, "-c", LAUNCHER, str(user), DENIED[features], *map(str, command)]
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(str(course / "socket"), family=socket.AF_UNIX),
        subprocess.Popen(
            launcher,
            cwd=course,
            env={"STAFF_TOKEN": "secret", "HOME": str(course)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as grader,
    ):
        known = {
            "FILES": {name: str(path) for name, path in files.items()},
            "PID": grader.pid,
            "PORT": server.getsockname()[1],
            "SOCKET": str(course / "socket"),
        }
        settings = "".join(f"{name} = {value!r}\n" for name, value in known.items())
        (course / "class/probe.ipynb").write_bytes(notebook(settings + PROBE))
        course.chmod(0o700 if private else 0o755)
        if user != os.getuid():
            run("chown", "-R", f"{user}:{user}", course)
        output = grader.communicate("\n")[0]
    return (read_results(course / "out")["probe"] if grader.returncode == 0 else None), output


def as_user(name):
    if os.geteuid() != 0 and name == "root":
        pytest.skip("the tests are not run as root")
    return NOBODY if os.geteuid() == 0 and name == "ordinary" else os.getuid()


@pytest.mark.parametrize("features", ["everything", "no namespaces", "no Landlock"])
@pytest.mark.parametrize("kind", ["checkout", "wheel"])
@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_nothing_is_within_reach(public, installations, user, kind, features):
    result, output = grade_probe(public, installations[kind], as_user(user), features)
    assert result, output
    assert json.loads(result.staff_output)["reached"] == ALLOWED
    assert result.protections == PROTECTIONS[features]
    assert result.auto == 22


def test_the_probe_reaches_all_of_it_when_unconfined(public, installations):
    result, output = grade_probe(
        public, installations["wheel"], os.getuid(), "everything", "--unconfined"
    )
    probe = json.loads(result.staff_output)
    # The environment is clean even then, and Yama may guard an ordinary user's memory.
    assert set(probe["tried"]) - set(probe["reached"]) <= {"a staff variable", "the judge's memory"}
    assert result.protections == ()
    assert "Not confined" in output


def test_a_separate_user_where_the_kernel_offers_nothing(public, installations):
    root = as_user("root")
    result, output = grade_probe(public, installations["checkout"], root, "neither", private=True)
    assert result, output
    assert json.loads(result.staff_output)["reached"] == ALLOWED
    assert result.protections == PROTECTIONS["neither"]


@pytest.mark.parametrize(
    ("user", "kind", "private", "advice"),
    [
        ("ordinary", "checkout", True, "--unconfined"),
        ("root", "checkout", False, "chmod go-rwx"),
        ("root", "wheel", True, "classmark/shipped"),
    ],
)
def test_refuses_to_grade_unprotected(public, installations, user, kind, private, advice):
    user = as_user(user)
    result, output = grade_probe(public, installations[kind], user, "neither", private=private)
    assert result is None
    assert "cannot be confined" in output
    assert advice in output


@pytest.mark.parametrize("features", ["everything", "neither"])
def test_the_bundle(public, installations, features):
    as_user("root")
    root = Path(tempfile.mkdtemp(dir=public))
    course = make_course(root / "course")
    subprocess.run([sys.executable, "-m", "classmark", "build", "knn"], cwd=course, check=True)
    shutil.unpack_archive(course / "dist/knn/autograder.zip", root / "source")
    shutil.copy(root / "source/run_autograder", root)
    shutil.rmtree(course)
    (root / "submission").mkdir()
    (root / "submission_metadata.json").write_text("{}")
    root.chmod(0o755)
    files = {
        "the checks": "source/course/assignments/knn/test_hidden.py",
        "the solutions": "source/course/solutions/knn/reference.py",
        "the results": "results/results.json",
        "a classmate": "submission_metadata.json",
    }
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_server(str(root / "socket"), family=socket.AF_UNIX),
        subprocess.Popen(
            [sys.executable, "-c", LAUNCHER, "0", DENIED[features], "/bin/bash", "run_autograder"],
            cwd=root,
            env={"STAFF_TOKEN": "secret", "CLASSMARK_PREFIX": str(public / "checkout")},
            stdin=subprocess.PIPE,
        ) as grader,
    ):
        paths = {name: str(root / path) for name, path in files.items()}
        settings = f"FILES, PID, PORT = {paths!r}, {grader.pid}, {server.getsockname()[1]}\n"
        settings += f"SOCKET = {str(root / 'socket')!r}\n"
        (root / "submission/knn.ipynb").write_bytes(notebook(settings + PROBE))
        grader.communicate(b"\n")
    results = json.loads((root / "results/results.json").read_text())
    assert results["score"] == 22
    hidden = "".join(t.get("output", "") for t in results["tests"] if t["visibility"] == "hidden")
    assert f'"reached": {json.dumps(ALLOWED)}' in hidden
    assert PROTECTIONS[features][1] in json.dumps(results)
