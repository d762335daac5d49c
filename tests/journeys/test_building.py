"""Builds that repeat exactly, and data that has to be fetched."""

import hashlib
import os
import re
import shutil
import socket
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from journey import CHECKOUT, classmark, run
from lms_files import write
from tiny_course import TinyCourse

NOTES = b"1.5,0\n2.5,1\n"
DOWNLOAD = """\
data = ["notes.csv"]
[downloads."notes.csv"]
url = "{url}"
sha256 = "{sha256}"
member = "notes.txt"
member_sha256 = "{member_sha256}"
header = "size,class"
[limits]"""


def test_a_build_is_the_same_in_another_folder_time_and_hash_seed(own_course, knn_release):
    for path in own_course.rglob("*"):
        os.utime(path, (1e9, 1e9))
    (own_course / "assignments/knn/plots.py").chmod(0o700)
    classmark("build", "knn", cwd=own_course / "data", PYTHONHASHSEED=7, TZ="UTC-14", LC_ALL="C")
    for name in ("student.zip", "autograder.zip", "solution.ipynb"):
        assert (own_course / "dist/knn" / name).read_bytes() == (knn_release / name).read_bytes()


def test_the_committed_student_notebooks_are_current(tmp_path):
    def notebooks(folder):
        return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}

    run(sys.executable, CHECKOUT / "scripts/write_templates.py", tmp_path)
    fresh, committed = notebooks(tmp_path), notebooks(CHECKOUT / "student_template")
    assert len(fresh) == len(list(CHECKOUT.glob("assignments/*/assignment.toml")))
    stale = sorted({name for name, _ in fresh.items() ^ committed.items()})
    assert not stale, "run `make templates`"


@pytest.fixture
def build(tmp_path):
    """`classmark build`, on a machine that has never had the data."""
    cache = {"XDG_CACHE_HOME": tmp_path / "cache", "HOME": tmp_path, "no_proxy": "127.0.0.1"}
    return partial(classmark, "build", CLASSMARK_DATA=None, **cache)


def test_offline_the_banknote_project_waits_and_says_why(own_course, build):
    for folder in (own_course / "assignments").iterdir():
        if folder.name not in ("banknote_project", "knn"):
            shutil.rmtree(folder)
    config = own_course / "assignments/banknote_project/assignment.toml"
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/banknote.zip"
        text, found = re.subn(r'(?m)^url = ".*"', f'url = "{url}"', config.read_text())
        assert found == 1
        config.write_text(text)
        bare = build(cwd=own_course)
        named = build("banknote_project", cwd=own_course, code=1)
    assert os.listdir(own_course / "dist") == ["knn"]
    (line,) = bare.stderr.splitlines()
    assert url in line and "CLASSMARK_DATA" in line and "data_banknote_authentication.txt" in line
    assert named.stderr == line.replace("Skipped:", "classmark:") + "\n"


@pytest.fixture
def served(tmp_path):
    """A course whose data is on a server of ours, that server's zip, and the paths asked for."""
    archive, asked = write(tmp_path / "site/notes.zip", {"notes.txt": NOTES}), []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=archive.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        course = TinyCourse(tmp_path / "course")
        download = DOWNLOAD.format(
            url=f"http://127.0.0.1:{server.server_port}/notes.zip",
            sha256=hashlib.sha256(archive.read_bytes()).hexdigest(),
            member_sha256=hashlib.sha256(NOTES).hexdigest(),
        )
        course.edit("assignment.toml", "[limits]", download)
        yield course.root, archive, asked
        server.shutdown()


def handed_out(root):
    return zipfile.ZipFile(root / "dist/tiny/student.zip").read("data/notes.csv")


def test_data_is_fetched_once(served, build):
    root, _, asked = served
    build(cwd=root)
    build(cwd=root)
    assert handed_out(root) == b"size,class\n" + NOTES
    assert asked == ["/notes.zip"]


def test_a_download_that_has_changed_is_not_used(served, build):
    root, archive, asked = served
    write(archive, {"notes.txt": b"9,9\n"})
    assert "notes.txt" in build("tiny", cwd=root, code=1).stderr
    assert asked and not (root / "dist").exists()


def test_a_local_copy_needs_no_server(served, build, tmp_path):
    root, _, asked = served
    build(cwd=root, CLASSMARK_DATA=write(tmp_path / "local", {"notes.txt": NOTES}))
    assert handed_out(root) == b"size,class\n" + NOTES
    assert not asked
