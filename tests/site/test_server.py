import csv
import json
import os
import signal
import socket
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlparse

import pytest

from classmark.errors import UserError
from classmark.gradebook.lock import grading_lock
from classmark.site.server import serve
from reviewing import reviewing
from small_book import arrival, graded_book, result, store, tell

QUESTION = {"question": "why_scale"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grades")
    graded_book(folder).close()
    with reviewing(folder) as server:
        yield server


def send(server, body='{"action": "overview"}', method="POST", path="/api", **headers):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        headers = {"Authorization": f"Bearer {server.token}"} | headers
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response, response.read().decode()


def ask(server, action, **fields):
    return json.loads(send(server, json.dumps({"action": action, **fields}))[1])


def give(server, student, **judgement):
    queue = ask(server, "queue", **QUESTION, names=True)["queue"]
    (handle,) = (entry["handle"] for entry in queue if student in entry["name"])
    sheet = ask(server, "sheet", **QUESTION, handle=handle)
    seen = {"handle": handle, "basis": sheet["basis"], "version": sheet["mark"]["version"]}
    return ask(server, "save", **QUESTION, **seen, judgement=judgement)


def totals(folder):
    if not (folder / "grades.csv").is_file():
        return []
    with (folder / "grades.csv").open(encoding="utf-8-sig") as sheet:
        return [float(row["total"]) for row in csv.DictReader(sheet)]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": ""},
        {"Authorization": "Bearer guessé"},
        {"Host": "site.invalid"},
        {"Host": "localhost.site.invalid"},
        {"Origin": "http://site.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_only_its_own_page_with_the_secret_gets_data(server, headers):
    assert "Nearest neighbours" in send(server)[1]
    response, text = send(server, **headers)
    assert response.status == 403
    assert "Nearest" not in text


def test_the_open_page_gives_nothing_away(server):
    response, text = send(server, None, "GET", "/")
    assert response.status == 200
    assert server.token not in text
    assert response.getheader("Set-Cookie") is None
    assert "default-src 'none'" in response.getheader("Content-Security-Policy")
    assert send(server, None, "GET", "/", Host="site.invalid")[0].status == 403
    for path in ("/../api.py", "/gradebook.sqlite", "/api"):
        assert send(server, None, "GET", path)[0].status == 404


def test_bad_requests_are_refused(server):
    for body in ("", "{", '{"action": "other"}', '{"action": "queue"}', b'{"action": "\xff"}'):
        assert send(server, body)[0].status == 400
    assert send(server, None, **{"Content-Length": "999999999"})[0].status == 413
    assert "not in this" in ask(server, "sheet", **QUESTION, handle="nobody")["refused"]


def test_no_name_or_id_is_sent_unless_asked_for(server):
    for question in ("why_scale", "distance"):
        queue = ask(server, "queue", question=question)
        sheet = ask(server, "sheet", question=question, handle=queue["queue"][0]["handle"])
        assert sheet["work"]
        assert "s00" not in json.dumps([queue, sheet])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_writes_the_sheet_and_the_feedback(tmp_path, number):
    graded_book(tmp_path).close()
    with reviewing(tmp_path) as server:
        give(server, "s002", items=[1], comment="Well argued.")
        server.send_signal(number)
        assert server.wait(30) == 0
    assert totals(tmp_path) == [4, 6, 4]
    assert sum("Well argued." in page.read_text() for page in tmp_path.glob("feedback/*")) == 1


def test_a_mark_outlives_a_killed_server_and_reaches_the_sheet_next_time(tmp_path):
    graded_book(tmp_path).close()
    with reviewing(tmp_path) as server:
        give(server, "s001", points=3)
    with reviewing(tmp_path):
        eventually(lambda: totals(tmp_path) == [7, 4, 4])


def test_marking_goes_on_while_a_grader_runs(tmp_path):
    with graded_book(tmp_path) as book, reviewing(tmp_path) as server:
        with grading_lock(tmp_path):
            tell(book, arrival("s004"))
            for student in ("s004", "s001"):
                store(book, student, result(2.0))
                assert give(server, student, points=1)["state"] == "marked"
        eventually(lambda: totals(tmp_path) == [6, 4, 4, 6])


def test_a_sheet_that_cannot_be_written_is_reported_and_tried_again(tmp_path):
    graded_book(tmp_path).close()
    (tmp_path / "grades.csv").mkdir()
    with reviewing(tmp_path) as server:
        give(server, "s001", points=3)
        eventually(lambda: "out of date" in ask(server, "pulse")["problem"])
        (tmp_path / "grades.csv").rmdir()
        eventually(lambda: not ask(server, "pulse")["problem"])
    assert totals(tmp_path) == [7, 4, 4]


def test_the_browser_is_not_given_the_secret_on_its_command_line(tmp_path):
    folder, called, browser = (tmp_path / name for name in ("grades", "called", "browser"))
    graded_book(folder).close()
    browser.write_text(f'#!/bin/sh\necho "$@" > "{called}"\n')
    browser.chmod(0o700)
    with reviewing(folder, browser="yes", env=os.environ | {"BROWSER": str(browser)}) as server:
        eventually(lambda: called.exists() and called.read_text())
        assert server.token not in called.read_text()
        door = Path(urlparse(called.read_text().strip()).path)
        assert server.address in door.read_text()
        assert door.stat().st_mode & 0o777 == 0o600
        server.terminate()
        server.wait(30)
    assert not door.exists()


def test_a_wrong_folder_or_a_busy_port_is_explained(tmp_path):
    with pytest.raises(UserError, match="no gradebook"):
        serve(tmp_path, open_browser=False)
    graded_book(tmp_path).close()
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="--port"):
        serve(tmp_path, port=taken.getsockname()[1], open_browser=False)
