"""The way of every request, redirects included. Nothing else puts the token into one.

canvasapi would send the token to whatever address a reply names, and log its last characters. It
sets no time-outs and does not wait when throttled. So it never gets the token, and its requests
pass through here.
"""

import os
import re
from collections.abc import Callable
from time import sleep
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

from requests import PreparedRequest, RequestException, Response
from requests.adapters import HTTPAdapter
from requests.exceptions import SSLError
from urllib3 import Retry

from classmark.errors import UserError
from classmark.lms.canvas.address import is_loopback, site_of

TIME_OUT = (10, 120)  # seconds to connect, and seconds of silence
WAITS = (1, 2, 4, 8, 15, 30, 60)  # seconds before each new try, when throttled
# A write is sent again only if it cannot have arrived.
RETRY = Retry(
    total=2,
    other=0,
    allowed_methods=["GET"],
    status_forcelist=[500, 502, 503, 504],
    backoff_factor=1,
    raise_on_status=False,
    respect_retry_after_header=False,
)
AGAIN = "Run the command again to carry on."
_NEW_TOKEN = "Make one in Canvas, under Account > Settings > New Access Token."

T = TypeVar("T")


class Declined(UserError):
    """The server would not do this one thing. It may well do others."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class _Throttled(Exception):
    """The request was turned away before anything was done."""


def take_token() -> str:
    """Take the token out of the environment, so that no process started later inherits it."""
    token = os.environ.pop("CANVAS_TOKEN", "").strip()
    if not token:
        raise UserError(f"Put your access token in the variable CANVAS_TOKEN. {_NEW_TOKEN}")
    if not re.fullmatch(r"[\w~.+/=-]+", token, re.ASCII):
        raise UserError("CANVAS_TOKEN holds more than a token, such as a space or a quote.")
    return token


def patiently(action: Callable[[], T]) -> T:
    """Do it again, after ever longer waits, for as long as Canvas says that we ask too much."""
    waits = iter(WAITS)
    while True:
        try:
            return action()
        except _Throttled:
            if (wait := next(waits, None)) is None:
                raise UserError(f"Canvas keeps limiting this token's requests. {AGAIN}") from None
            sleep(wait)


class Transport(HTTPAdapter):
    def __init__(self, site: str, token: str) -> None:
        super().__init__(max_retries=RETRY)
        self._site, self._token = site, token

    def send(self, request: PreparedRequest, *_: Any, **options: Any) -> Response:
        site = site_of(request.url or "")
        if is_loopback(site) and is_loopback(self._site):
            options["proxies"] = {}  # a proxy would see plain http
        elif not site.startswith("https:"):
            raise UserError(f"Canvas points to {site or 'an address'}, which is not secure.")
        request = request.copy()
        request.headers.pop("Authorization", None)
        if site == self._site and _needs_token(request):
            request.headers["Authorization"] = f"Bearer {self._token}"
        options["timeout"] = TIME_OUT
        if request.method == "PUT":
            # What was true before a wait may not be after it, so the caller starts afresh.
            return self._send_once(request, site, options)
        return patiently(lambda: self._send_once(request, site, options))

    def _send_once(self, request: PreparedRequest, site: str, options: dict[str, Any]) -> Response:
        try:
            response = super().send(request, **options)
        except SSLError:
            raise UserError(
                f"No secure connection to {site} could be made. If its certificate is your "
                "institution's own, name the authority's file in REQUESTS_CA_BUNDLE."
            ) from None
        except RequestException:
            raise UserError(
                f"{site} does not answer. Check the address and the network. {AGAIN}"
            ) from None
        if response.status_code >= 400:
            raise self._failure(response, site)
        if site == self._site and request.path_url.startswith("/api/"):
            self._check_onward_addresses(response)
        return response

    def _check_onward_addresses(self, response: Response) -> None:
        onward = response.links.get("next", {}).get("url")
        if response.is_redirect:
            # A write that is redirected would be sent on as a read, and seem to have succeeded.
            onward = urljoin(response.url, response.headers["Location"])
        elif onward is None or onward.startswith(f"{self._site}/api/v1/"):
            return
        raise UserError(
            f"{self._site} sends requests on to {site_of(onward) or 'another address'}, and the "
            "token does not follow. Copy the assignment's address from the browser once you "
            "have logged in."
        )

    def _failure(self, response: Response, site: str) -> Exception:
        status, text = response.status_code, response.text.replace(self._token, "...")
        if status == 429 or (status == 403 and "Rate Limit Exceeded" in text):
            return _Throttled()
        # Canvas also gives 500 for a single damaged record, which must not hold up the class.
        if status > 500:
            return UserError(f"{site} is down (status {status}). {AGAIN}")
        had_token = "Authorization" in response.request.headers
        if status == 401 and had_token and "WWW-Authenticate" in response.headers:
            return UserError(
                f"{site} does not accept CANVAS_TOKEN: it has expired, or is mistyped or for "
                f"another Canvas. {_NEW_TOKEN}"
            )
        said = re.search(r'"(?:message|error)": ?"([^"]{1,200})"', text)
        return Declined(status, f"status {status}" + (f", {said[1]}" if said else ""))


def _needs_token(request: PreparedRequest) -> bool:
    """An upload is signed, and so is a link with a verifier. Canvas wants no token with these."""
    address = urlsplit(request.url or "")
    return address.path.startswith("/api/") or (
        request.method == "GET" and "verifier=" not in address.query
    )
