import itertools
import logging
import os
import threading
import traceback

import pytest

from canvas_server import (
    ASSIGNMENT,
    BAD_TOKEN,
    HANG_UP,
    NO_RIGHT,
    NOT_FOUND,
    THROTTLED,
    THROTTLED_AS_OF_OLD,
    TOKEN,
    Reply,
)
from classmark.errors import UserError
from classmark.lms.canvas import transport
from classmark.lms.reading import read_files


@pytest.mark.parametrize("refusal", [THROTTLED, THROTTLED_AS_OF_OLD])
def test_every_kind_of_request_waits_out_throttling(canvas, staff, pulled, waits, refusal):
    tries = {}

    def twice_each(request):
        count = tries.setdefault((request.method, request.path), itertools.count(1))
        return not request.to_store and next(count) % 3 and refusal

    staff.add(101, 8)
    canvas.before = twice_each
    assert len(pulled().attempts) == 1
    staff.push()
    assert (canvas.grades_written, canvas.pages(101)) == ({101: [8]}, [staff.page(101)])
    assert set(waits) == {1, 2}


def test_throttling_without_end_is_given_up(canvas, pulled, waits):
    canvas.before = lambda request: THROTTLED
    with pytest.raises(UserError, match="keeps limiting"):
        pulled()
    assert sum(waits) == 120


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (BAD_TOKEN, "expired"),
        (NO_RIGHT, "teacher or TA"),
        (NO_RIGHT._replace(status=401), "teacher or TA"),
        (NOT_FOUND, "Check the address"),
        (Reply(503, b"Maintenance"), "is down"),
        (HANG_UP, "does not answer"),
        (Reply(200, b"<html>Log in</html>"), "does not answer as Canvas does"),
        (Reply(200, b"null"), "does not answer as Canvas does"),
        (Reply(200, {"other": "service"}), "does not answer as Canvas does"),
        (Reply(400, {"message": f"Bearer {TOKEN} is odd"}), "is odd"),
    ],
)
@pytest.mark.parametrize("path", [ASSIGNMENT, f"{ASSIGNMENT}/submissions"])
def test_a_failure_is_explained_without_the_token(canvas, pulled, caplog, path, reply, message):
    caplog.set_level(logging.DEBUG)
    canvas.before = lambda request: request.path == path and reply
    with pytest.raises(UserError, match=message) as raised:
        pulled()
    assert "Request: GET" in caplog.text
    assert TOKEN[-4:] not in caplog.text + "".join(traceback.format_exception(raised.value))


def test_a_silent_server_is_not_waited_for(canvas, pulled, monkeypatch):
    monkeypatch.setattr(transport, "TIME_OUT", 0.05)
    over = threading.Event()
    canvas.before = lambda request: over.wait(20) and HANG_UP
    with pytest.raises(UserError, match="does not answer"):
        pulled()
    over.set()
    assert len(canvas.requests) <= 3


@pytest.mark.parametrize("verifiers", [True, False])
@pytest.mark.parametrize("straight_to_store", [True, False])
def test_a_download_takes_the_token_only_to_canvas(canvas, pulled, verifiers, straight_to_store):
    canvas.verifiers = verifiers
    canvas.enrol(101)
    (file,) = canvas.hand_in(101, {"knn.ipynb": b"{}"})
    if straight_to_store:
        canvas.files[file]["url"] = f"{canvas.store}/content/{file}"
    assert read_files(pulled().attempts[0].parts) == {"knn.ipynb": b"{}"}
    assert canvas.requests[-1].to_store and "Authorization" not in canvas.requests[-1].headers


@pytest.mark.parametrize("ending", ["redirect", "201", "201 and no body"])
def test_each_documented_ending_of_an_upload_works(canvas, staff, ending):
    canvas.upload_ends_with = ending
    staff.add(101, 8)
    staff.push()
    assert canvas.pages(101) == [staff.page(101)]


@pytest.mark.parametrize("status", [201, 303])
def test_an_upload_that_is_confirmed_elsewhere_gets_no_token(canvas, staff, status):
    elsewhere = Reply(status, headers={"Location": f"{canvas.store}/api/v1/files/1"})
    canvas.after = lambda request: request.path == "/upload" and elsewhere
    staff.add(101, 8)
    staff.push()
    (followed,) = (request for request in canvas.requests if request.path == "/api/v1/files/1")
    assert "Authorization" not in followed.headers
    assert list(staff.failures) == [101] and canvas.scores() == {}


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_the_api_is_not_followed_to_another_host(canvas, pulled, header):
    there = f"{canvas.store}{ASSIGNMENT}/submissions?from={canvas.site}/api/v1/"
    onward = {
        "Location": Reply(302, headers={"Location": there}),
        "Link": Reply(200, [], {"Link": f'<{there}>; rel="next"'}),
    }
    canvas.before = lambda request: request.path.endswith("/submissions") and onward[header]
    with pytest.raises(UserError, match=f"on to {canvas.store}"):
        pulled()
    assert not any(request.to_store for request in canvas.requests)


def test_plain_http_goes_through_no_proxy(canvas, pulled, monkeypatch):
    monkeypatch.setenv("http_proxy", canvas.store)
    monkeypatch.setenv("no_proxy", "")
    assert pulled().origin == canvas.url
    assert not any(request.to_store for request in canvas.requests)


def test_the_token_leaves_the_environment(monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", f" {TOKEN}\r\n")
    assert transport.take_token() == TOKEN and "CANVAS_TOKEN" not in os.environ
    with pytest.raises(UserError, match="New Access Token"):
        transport.take_token()


@pytest.mark.parametrize("typed", [f"Bearer {TOKEN}", f"{TOKEN}\nmore", f"“{TOKEN}”"])
def test_a_mistyped_token_is_not_shown(monkeypatch, typed):
    monkeypatch.setenv("CANVAS_TOKEN", typed)
    with pytest.raises(UserError, match="more than a token") as raised:
        transport.take_token()
    assert TOKEN not in str(raised.value)
