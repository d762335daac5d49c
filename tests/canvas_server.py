"""A stand-in for Canvas on loopback, written from its API's documentation and source.

It has one assignment, and a second port that plays the file store. To try it by hand:

    python tests/canvas_server.py ann.ipynb bob.ipynb

That makes a synthetic student for each file, prints the address and the token, and opens a Python
prompt at which `canvas` is the `StandIn` below. It serves until the prompt is closed.
"""

import code
import itertools
import json
import re
import sys
import threading
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import ceil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "1234~synthetic0token0for0the0stand0in"
TEACHER, TA, TEST_STUDENT = 1, 2, 99
DUE = datetime(2027, 3, 14, 23, 59, 59, tzinfo=UTC)
ASSIGNMENT = "/api/v1/courses/7/assignments/42"


class Request(NamedTuple):
    method: str
    path: str
    fields: dict  # of lists, from the query and the form
    headers: dict
    body: bytes
    to_store: bool

    def get(self, name, default=None):
        return self.fields.get(name, [default])[0]


class Reply(NamedTuple):
    status: int
    content: object = b""  # bytes, or what is to be sent as JSON
    headers: dict = {}  # noqa: RUF012


HANG_UP = Reply(0)
NOT_FOUND = Reply(404, {"errors": [{"message": "The specified resource does not exist."}]})
NO_RIGHT = Reply(403, {"errors": [{"message": "user not authorized to perform that action"}]})
THROTTLED = Reply(429, b"429 Too Many Requests (Rate Limit Exceeded)")
THROTTLED_AS_OF_OLD = Reply(403, b"403 Forbidden (Rate Limit Exceeded)")
BAD_TOKEN = Reply(
    401,
    {"errors": [{"message": "Invalid access token."}]},
    {"WWW-Authenticate": 'Bearer realm="canvas-lms"'},
)


def _stamp(time):
    return time and time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class StandIn:
    """Fill it with `enrol`, `hand_in` and `enter_grade`, and change its attributes at will."""

    def __init__(self):
        self.token = TOKEN
        self.assignment = {
            "id": 42,
            "name": "Homework 3",
            "points_possible": 10.0,
            "grading_type": "points",
            "published": True,
            "post_manually": False,
            "anonymize_students": False,
            "moderated_grading": False,
            "grades_published": True,
            "group_category_id": None,
            "grade_group_students_individually": False,
        }
        self.late_percent = None  # Canvas's own deduction for each day
        self.page_size = 100
        self.verifiers = True  # whether a file's link works without the token
        self.upload_ends_with = "redirect"  # or "201", or "201 and no body"
        # Each may give a Reply in place of the true one: before the request's effect, or after it.
        self.before = self.after = lambda request: None
        self.students, self.groups, self.files = {}, {}, {}
        self.requests = []
        self.grades_written = defaultdict(list)  # by student, through the API
        self._numbers = itertools.count(9001)
        self._lock = threading.RLock()
        self._servers = [self._serve(to_store=False), self._serve(to_store=True)]
        self.site, self.store = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)
        self.url = f"{self.site}/courses/7/assignments/42"
        self.enrol(TEST_STUDENT, "Test Student", role="student_view")

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    # What people do

    def enrol(self, user, name=None, *, due=DUE, group=None, role="student", state="active"):
        self.students[user] = {
            "name": name or f"Synthetic {user}",
            "due": due,
            "role": role,
            "state": state,
            "assigned": True,
            "versions": [],
            "comments": [],
            "score": None,
            "grader": None,
            "excused": None,
            "status": None,
        }
        if group:
            self.assignment["group_category_id"] = 5
            self.groups.setdefault(group, set()).add(user)

    def hand_in(self, user, files=None, *, at=DUE - timedelta(days=1), text=None, link=None):
        """`files` are contents by name. Give their ids."""
        ids = [self._add_file(name, content) for name, content in (files or {}).items()]
        kind = "online_url" if link else "online_text_entry" if text else "online_upload"
        for member in self._with_group(user):
            version = {"at": at, "files": ids, "kind": kind, "body": text, "url": link}
            self.students[member]["versions"].append(version | {"group": self._group_of(user)})
        return ids

    def enter_grade(self, user, score, grader=TA):
        """None clears it. The grade for missing work, which Canvas gives itself, has no grader."""
        together = not self.assignment["grade_group_students_individually"]
        members = self._with_group(user) if together else [user]
        members = [m for m in members if m == user or not self.students[m]["excused"]]
        for member in members:
            self.students[member].update(score=score, grader=grader, excused=False)
        return members

    def add_comment(self, user, text, author, files=()):
        comment = {"id": next(self._numbers), "author_id": author, "comment": text}
        self.students[user]["comments"].append(comment | {"files": list(files)})

    # What came of it

    def scores(self):
        return {user: s["score"] for user, s in self.students.items() if s["score"] is not None}

    def pages(self, user):
        comments = self.students[user]["comments"]
        return [self.files[file]["content"] for comment in comments for file in comment["files"]]

    def token_reached_store(self):
        return any(self.token in repr(request) for request in self.requests if request.to_store)

    # The API

    def _answer(self, request):
        route = f"{request.method} {request.path}"
        if request.to_store:
            routes = {r"GET /content/(\d+)": self._content, r"POST /upload": self._take_upload}
        elif request.headers.get("Authorization") != f"Bearer {self.token}" and not (
            request.path.startswith("/files/") and self.verifiers and request.get("verifier")
        ):
            return BAD_TOKEN
        else:
            routes = {
                f"GET {ASSIGNMENT}": lambda request: Reply(200, self.assignment),
                f"GET {ASSIGNMENT}/submissions": self._list_submissions,
                rf"GET {ASSIGNMENT}/submissions/(\d+)": self._show,
                rf"PUT {ASSIGNMENT}/submissions/(\d+)": self._update,
                rf"POST {ASSIGNMENT}/submissions/(\d+)/comments/files": self._begin_upload,
                r"GET /api/v1/files/(\d+)(/create_success)?": self._describe_file,
                r"GET /api/v1/courses/7/users": self._list_users,
                r"GET /api/v1/courses/7/late_policy": self._late_policy,
                r"GET /api/v1/users/self": lambda request: Reply(200, {"id": TEACHER}),
                r"GET /api/v1/group_categories/5/groups": self._list_groups,
                r"GET /api/v1/group_categories/5/users": self._list_ungrouped,
                r"GET /api/v1/groups/(\d+)/users": self._list_members,
                r"GET /files/(\d+)/download": self._send_to_store,
            }
        for pattern, answer in routes.items():
            if found := re.fullmatch(pattern, route):
                return answer(request, *(int(n) for n in found.groups()[:1]))
        return NOT_FOUND

    def _paged(self, request, items):
        size = min(int(request.get("per_page", 10)), self.page_size)
        page = int(request.get("page", 1))
        pages = {"current": page, "first": 1}
        if page * size < len(items):
            pages["next"] = page + 1
        start = f"{self.site}{request.path}"
        links = (
            f'<{start}?{urlencode(request.fields | {"page": n}, True)}>; rel="{rel}"'
            for rel, n in pages.items()
        )
        return Reply(200, items[(page - 1) * size : page * size], {"link": ",".join(links)})

    def _list_users(self, request):
        roles = request.fields.get("enrollment_type[]", ["student", "student_view"])
        states = request.fields.get("enrollment_state[]", ["active", "invited"])
        users = []
        for user, student in self.students.items():
            if student["role"] in roles and student["state"] in states:
                name = student["name"]
                extra = {
                    "email": f"s{user}@example.edu",
                    "enrollments": [{"enrollment_state": student["state"]}],
                }
                users.append(
                    {"id": user, "name": name, "sortable_name": ", ".join(name.split()[::-1])}
                    | {"login_id": f"s{user}", "sis_user_id": f"V{user:08}"}
                    | {key: extra[key] for key in request.fields.get("include[]", [])}
                )
        return self._paged(request, users)

    def _list_groups(self, request):
        return self._paged(request, [{"id": n, "name": f"Team {n}"} for n in self.groups])

    def _list_ungrouped(self, request):
        wanted = [u for u in self.students if not (request.get("unassigned") and self._group_of(u))]
        return self._paged(request, [{"id": user} for user in wanted])

    def _list_members(self, request, group):
        return self._paged(request, [{"id": user} for user in sorted(self.groups[group])])

    def _late_policy(self, request):
        if self.late_percent is None:
            return NOT_FOUND
        policy = {"late_submission_deduction_enabled": self.late_percent > 0}
        return Reply(200, {"late_policy": policy | {"late_submission_interval": "day"}})

    def _list_submissions(self, request):
        users = sorted(user for user, student in self.students.items() if student["assigned"])
        reply = self._paged(request, users)
        return reply._replace(content=[self._show(request, u).content for u in reply.content])

    def _show(self, request, user):
        student, include = self.students[user], request.fields.get("include[]", [])
        numbers = range(1, len(student["versions"]) + 1) or [None]
        history = [self._version(user, number, include) for number in numbers]
        shown = dict(history[-1])
        if "submission_history" in include:
            shown["submission_history"] = history
        if "submission_comments" in include or request.method == "PUT":
            shown["submission_comments"] = [
                {key: comment[key] for key in ("id", "author_id", "comment")}
                | {"attachments": [self._file(file) for file in comment["files"]]}
                for comment in student["comments"]
            ]
        return Reply(200, shown)

    def _version(self, user, number, include):
        student = self.students[user]
        version = student["versions"][number - 1] if number else defaultdict(lambda: None)
        at, due, entered = version["at"], student["due"], student["score"]
        late = bool(at and due and at > due and not student["status"])
        score = deducted = None
        if entered is not None:
            days = ceil((at - due) / timedelta(days=1)) if late else 0
            cost = days * (self.late_percent or 0) * (self.assignment["points_possible"] or 0) / 100
            deducted = min(cost, entered)
            score = entered - deducted
        shown = {
            "user_id": user,
            "attempt": number,
            "submitted_at": _stamp(at),
            "submission_type": version["kind"],
            "body": version["body"],
            "url": version["url"],
            "cached_due_date": _stamp(due),
            "late": late,
            "late_policy_status": student["status"],
            "excused": student["excused"],
            "score": score,
            "points_deducted": deducted if late else None,
            "entered_score": None if score is None else score + deducted,
            "grader_id": student["grader"],
        }
        if version["files"]:
            shown["attachments"] = [self._file(file) for file in version["files"]]
        if "group" in include:
            group = version["group"]
            shown["group"] = {"id": group, "name": group and f"Team {group}"}
        return shown

    def _update(self, request, user):
        """As in Canvas, the grade is kept even if the comment then fails."""
        assignment = self.assignment
        if grade := request.get("submission[posted_grade]"):
            if not (assignment["published"] and assignment["grades_published"]):
                return NO_RIGHT
            score = float(grade)
            by_scheme = request.get("prefer_points_over_scheme") != "true"
            if assignment["grading_type"] == "gpa_scale" and by_scheme and score == 4:
                score = assignment["points_possible"]
            for member in self.enter_grade(user, score, TEACHER):
                self.grades_written[member].append(score)
        if any(name.startswith("comment[") for name in request.fields):
            files = [int(file) for file in request.fields.get("comment[file_ids][]", [])]
            if not all(self.files[file].get("confirmed") for file in files):
                return NO_RIGHT
            to_all = request.get("comment[group_comment]") == "true"
            for member in self._with_group(user) if to_all else [user]:
                self.add_comment(member, request.get("comment[text_comment]"), TEACHER, files)
        return self._show(request, user)

    def _group_of(self, user):
        return next((group for group, members in self.groups.items() if user in members), None)

    def _with_group(self, user):
        return sorted(self.groups.get(self._group_of(user), [user]))

    # Files

    def _add_file(self, name, content):
        number = next(self._numbers)
        self.files[number] = {"name": name, "content": content, "size": len(content)}
        return number

    def _file(self, number):
        file = self.files[number]
        link = f"{self.site}/files/{number}/download?download_frd=1"
        link += "&verifier=synthetic" * self.verifiers
        described = {"id": number, "display_name": file["name"], "size": file["size"]}
        return described | {"url": file.get("url", link)}

    def _send_to_store(self, request, number):
        return Reply(302, headers={"Location": f"{self.store}/content/{number}?signed=1"})

    def _content(self, request, number):
        content = self.files[number]["content"]
        return NOT_FOUND if content is None else Reply(200, content)

    def _begin_upload(self, request, user):
        signed = {"key": str(self._add_file(request.get("name"), b"")), "Signature": "a+b/c="}
        return Reply(200, {"upload_url": f"{self.store}/upload", "upload_params": signed})

    def _take_upload(self, request):
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        form = {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in message_from_bytes(head + request.body).get_payload()
        }
        if list(form) != ["key", "Signature", "file"] or form["Signature"] != b"a+b/c=":
            return Reply(403, b"<Error><Code>SignatureDoesNotMatch</Code></Error>")
        number = int(form["key"])
        self.files[number].update(content=form["file"], size=len(form["file"]))
        place = f"{self.site}/api/v1/files/{number}"
        if self.upload_ends_with == "redirect":
            return Reply(303, headers={"Location": f"{place}/create_success?uuid=synthetic"})
        self.files[number]["confirmed"] = True
        described = self._file(number) if self.upload_ends_with == "201" else b""
        return Reply(201, described, {"Location": place})

    def _describe_file(self, request, number):
        if request.path.endswith("create_success"):
            self.files[number]["confirmed"] = True
        return Reply(200, self._file(number))

    # HTTP

    def _take(self, request):
        self.requests.append(request)
        if instead := self.before(request):
            return instead
        with self._lock:
            reply = self._answer(request)
        return self.after(request) or reply

    def _serve(self, to_store):
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        server.take, server.is_store = self._take, to_store
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        return server


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        form = body.decode() if "urlencoded" in self.headers.get("Content-Type", "") else ""
        fields = parse_qs(f"{address.query}&{form}")
        reply = self.server.take(
            Request(
                self.command, address.path, fields, dict(self.headers), body, self.server.is_store
            )
        )
        if reply is HANG_UP:
            self.close_connection = True
            return
        content = reply.content
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(content)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_GET

    def handle(self):
        with suppress(ConnectionError):  # a client may be killed, or stop reading
            super().handle()

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    canvas = StandIn()
    for user, path in enumerate(map(Path, sys.argv[1:]), 101):
        canvas.enrol(user)
        canvas.hand_in(user, {path.name: path.read_bytes()})
    print(f"export CANVAS_TOKEN={TOKEN}\nclassmark pull NAME --canvas {canvas.url}", flush=True)
    code.interact("`canvas` is the server: see help(canvas).", local=globals(), exitmsg="")
