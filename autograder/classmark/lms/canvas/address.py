"""Which assignment, on which Canvas, an address from the browser means."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from classmark.errors import UserError

_NUMBER = r"[1-9][0-9]{0,18}(?:~[0-9]{1,19})?"  # large institutions put a shard's number in front
_PATH = re.compile(
    rf"(?:/api/v1)?/courses/(?P<course>{_NUMBER})/"
    rf"(?:assignments/(?P<assignment>{_NUMBER})|gradebook/speed_grader)(?:/.*)?"
)


class AssignmentAddress(NamedTuple):
    site: str
    course: str
    assignment: str

    def __str__(self) -> str:
        return f"{self.site}/courses/{self.course}/assignments/{self.assignment}"


def read_address(url: str) -> AssignmentAddress:
    """Errors do not repeat the address, since people paste tokens into addresses."""
    url = url.strip()
    url = url if re.match(r"\w+://", url) else f"https://{url}"
    assignment = ""
    if (site := site_of(url)) and (found := _PATH.fullmatch((pieces := urlsplit(url)).path)):
        assignment = found["assignment"] or parse_qs(pieces.query).get("assignment_id", [""])[0]
    if not (site and found and re.fullmatch(_NUMBER, assignment)):
        raise UserError(
            "--canvas takes the address of the assignment's own page, such as "
            "https://canvas.example.edu/courses/12/assignments/345. Copy it from the browser."
        )
    if not site.startswith("https:") and not is_loopback(site):
        raise UserError("Over http, others could read your token. Begin the address with https://.")
    return AssignmentAddress(site, found["course"], assignment)


def site_of(url: str) -> str:
    """The scheme, host and port in one spelling; empty for what is no web address."""
    try:
        pieces = urlsplit(url)
        host, port = (pieces.hostname or "").encode("idna").decode(), pieces.port
    except ValueError:
        return ""
    usual_port = {"http": 80, "https": 443}.get(pieces.scheme)
    # Libraries disagree about the host of an address that holds a user's name or a backslash.
    if not (usual_port and re.fullmatch(r"[\w.:-]+", host)) or re.search(r"[@\\]", pieces.netloc):
        return ""
    host = f"[{host}]" if ":" in host else host
    return f"{pieces.scheme}://{host}" + ("" if port in (None, usual_port) else f":{port}")


def is_loopback(site: str) -> bool:
    return urlsplit(site).hostname in ("localhost", "127.0.0.1", "::1")
