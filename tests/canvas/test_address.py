import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from urllib3.util import parse_url

from classmark.errors import UserError
from classmark.lms.canvas.address import read_address, site_of

PLAIN = "https://canvas.example.edu/courses/12/assignments/345"


@pytest.mark.parametrize(
    "typed",
    [
        PLAIN,
        f" {PLAIN}/\n",
        f"{PLAIN}/submissions/101?module_item_id=9#top",
        f"{PLAIN}?access_token=secret",
        "canvas.example.edu/courses/12/assignments/345/edit",
        "HTTPS://Canvas.Example.edu:443/api/v1/courses/12/assignments/345",
        "https://canvas.example.edu/courses/12/gradebook/speed_grader?student_id=1&assignment_id=345",
    ],
)
def test_every_form_of_an_address_is_one_address(typed):
    assert str(read_address(typed)) == PLAIN


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "https://canvas.example.edu/courses/12?access_token=secret",
        "https://canvas.example.edu/courses/12/gradebook/speed_grader?assignment_id=../1",
        "https://canvas.example.edu/courses/12/assignments/345x",
        "https://me:secret@canvas.example.edu/courses/12/assignments/345",
        "https://canvas.example.edu:port/courses/12/assignments/345",
        "https://[/courses/12/assignments/345",
        "ftp://canvas.example.edu/courses/12/assignments/345",
    ],
)
def test_other_addresses_are_refused_and_not_repeated(typed):
    with pytest.raises(UserError, match="Copy it from the browser") as raised:
        read_address(typed)
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("host", ["canvas.example.edu", "127.0.0.1.example.edu", "localhost.test"])
def test_plain_http_is_only_for_loopback(host):
    with pytest.raises(UserError, match="https://"):
        read_address(f"http://{host}/courses/1/assignments/2")
    assert read_address("http://[::1]:3000/courses/1/assignments/2").site == "http://[::1]:3000"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["a.test", "b.test", *"@\\/:#?.%[] ", "443", "%2f"]), max_size=5))
def test_a_site_is_the_one_that_would_be_connected_to(pieces):
    for url in ("https://a.test" + "".join(pieces), "https://" + "".join(pieces) + "a.test/"):
        if site_of(url) == "https://a.test":
            assert (parse_url(url).host, parse_url(url).port or 443) == ("a.test", 443)
