"""The requests that pull and push make about one assignment."""

from collections.abc import Iterator
from contextlib import contextmanager
from http.cookiejar import DefaultCookiePolicy
from typing import Any, Self, TypeVar

import msgspec
from canvasapi.paginated_list import PaginatedList
from canvasapi.requester import Requester
from canvasapi.util import combine_kwargs
from requests import RequestException, Response, Session

from classmark.errors import UserError
from classmark.lms.canvas.address import AssignmentAddress
from classmark.lms.canvas.records import (
    CanvasAssignment,
    CanvasFile,
    CanvasGroup,
    CanvasLatePolicy,
    CanvasSubmission,
    CanvasUploadTicket,
    CanvasUser,
)
from classmark.lms.canvas.transport import AGAIN, Declined, Transport

T = TypeVar("T")

_NEEDS_RIGHTS = "The token must be that of a teacher or TA who may view and edit its grades."
_ADVICE = {
    401: _NEEDS_RIGHTS,
    403: _NEEDS_RIGHTS,
    404: "Check the address: it must open the assignment when you are logged in.",
}


class CanvasClient:
    """Use it in a `with` block, which explains a refusal that nothing inside has dealt with."""

    def __init__(self, address: AssignmentAddress, token: str) -> None:
        self.address = address
        self._course = f"courses/{address.course}"
        self._assignment = f"{self._course}/assignments/{address.assignment}"
        self._submissions = f"{self._assignment}/submissions"
        self._requester = Requester(address.site, access_token="")
        self._session: Session = self._requester._session
        # We need no cookies, and threads cannot share a jar that changes.
        self._session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        transport = Transport(address.site, token)
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, transport)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._session.close()
        if isinstance(error, Declined):
            advice = _ADVICE.get(error.status, AGAIN)
            raise UserError(f"Canvas refused {self.address} ({error}). {advice}") from None

    def assignment(self) -> CanvasAssignment:
        assignment = self._one(CanvasAssignment, "GET", self._assignment)
        if assignment.anonymize_students:
            raise UserError(
                f"Canvas grades {assignment.name!r} anonymously, and classmark would show whose "
                "work is whose. Turn off anonymous grading in the assignment's settings."
            )
        return assignment

    def own_id(self) -> int:
        return self._one(CanvasUser, "GET", "users/self").id

    def students(self, *include: str) -> list[tuple[CanvasUser, CanvasSubmission]]:
        """Those who were set the assignment. The Test Student is not enrolled as a student."""
        submissions = self._all(CanvasSubmission, self._submissions, include=include)
        by_user = {submission.user_id: submission for submission in submissions}
        users = self._all(
            CanvasUser,
            f"{self._course}/users",
            enrollment_type=["student"],
            enrollment_state=["active", "invited", "inactive", "completed"],
            include=["email", "enrollments"],
        )
        return [
            (user, by_user[number])
            for number, user in sorted({user.id: user for user in users}.items())
            if number in by_user and (by_user[number].submitted_at or not user.has_left)
        ]

    def submission(self, user: int) -> CanvasSubmission:
        path = f"{self._submissions}/{user}"
        return self._one(CanvasSubmission, "GET", path, include=["submission_comments"])

    def groups(self, category: int | None) -> list[CanvasGroup]:
        return self._all(CanvasGroup, f"group_categories/{category}/groups")

    def members(self, group: int | None) -> set[int]:
        return {user.id for user in self._all(CanvasUser, f"groups/{group}/users")}

    def is_ungrouped(self, user: int, category: int) -> bool:
        """Canvas's own list is the quick way, but it may leave out an inactive student."""
        listed = self._all(CanvasUser, f"group_categories/{category}/users", unassigned=True)
        return any(one.id == user for one in listed) or not any(
            user in self.members(group.id) for group in self.groups(category)
        )

    def deducts_for_lateness(self) -> bool:
        try:
            reply = self._one(dict[str, CanvasLatePolicy], "GET", f"{self._course}/late_policy")
        except Declined as declined:
            if declined.status == 404:  # the course has never had a policy
                return False
            raise
        return any(policy.late_submission_deduction_enabled for policy in reply.values())

    def download(self, url: str) -> Iterator[bytes]:
        """canvasapi would hold the whole file in memory."""
        with self._explained(), self._session.get(url, stream=True) as response:
            yield from response.iter_content(1 << 16)

    def upload_page(self, user: int, name: str, page: bytes) -> int:
        """Store a file for a comment, and give its id. Nobody sees it until a comment holds it."""
        path = f"{self._submissions}/{user}/comments/files"
        ticket = self._one(
            CanvasUploadTicket, "POST", path, name=name, size=len(page), content_type="text/html"
        )
        with self._explained():
            reply: Response = self._requester.request(
                "POST",
                _url=ticket.upload_url,
                _kwargs=list(ticket.upload_params.items()),
                file=(name, page, "text/html"),
            )
            # A redirect has been followed by now. A 201 may only say where the file is described.
            if b'"id"' not in reply.content:
                reply = self._requester.request("GET", _url=reply.headers.get("Location", ""))
            return msgspec.json.decode(reply.content.removeprefix(b"while(1);"), type=CanvasFile).id

    def update(self, user: int, score: float | None, comment: dict[str, Any]) -> CanvasSubmission:
        """Set a grade, add a comment, or both. Call it `patiently`."""
        grade = {} if score is None else {"posted_grade": f"{score:.2f}"}
        return self._one(
            CanvasSubmission,
            "PUT",
            f"{self._submissions}/{user}",
            submission=grade,
            comment=comment,
            prefer_points_over_scheme=True,  # or a GPA scale would read 4 points as its top grade
        )

    def _one(self, kind: type[T], method: str, path: str, **parameters: Any) -> T:
        with self._explained():
            reply = self._requester.request(method, path, _kwargs=combine_kwargs(**parameters))
            return msgspec.convert(reply.json(), kind)

    def _all(self, kind: type[T], path: str, **parameters: Any) -> list[T]:
        def record(_requester: Requester, fields: dict[str, Any]) -> T:
            return msgspec.convert(fields, kind)

        with self._explained():
            arguments = combine_kwargs(**parameters)
            return list(PaginatedList(record, self._requester, "GET", path, _kwargs=arguments))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        site = self.address.site
        try:
            yield
        except (ValueError, TypeError, AttributeError, msgspec.DecodeError):
            # canvasapi takes the shape of a reply on trust.
            raise UserError(f"{site} does not answer as Canvas does. Check the address.") from None
        except RequestException:
            raise UserError(f"A reply from {site} broke off. {AGAIN}") from None
