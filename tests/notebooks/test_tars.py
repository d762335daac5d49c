import bz2
import gzip
import io
import tarfile
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.errors import Refused
from classmark.notebooks.opening import open_submission
from classmark.notebooks.tars import read_tar
from classmark.notebooks.zips import Allowance
from lms_files import notebook, zipped

NB = notebook().encode()


def tarred(files, compression=""):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


def header(kind, size=0, name="a"):
    member = tarfile.TarInfo(name)
    member.type, member.size = kind, size
    return member.tobuf(tarfile.GNU_FORMAT)


def opened(files):
    return open_submission(files, "knn.ipynb", lambda _: (1, 1))


@pytest.mark.parametrize(
    ("name", "compression"),
    [
        ("a.tar", ""),
        ("a.tar.gz", "gz"),
        ("a.TGZ", "gz"),
        ("a.tar.bz2", "bz2"),
        ("a.tar.xz", "xz"),
        ("a.tar (1).gz", "gz"),
        ("a.tar-2.gz", ""),
    ],
)
def test_a_notebook_in_a_tar_is_found_with_its_helpers(name, compression):
    files = {"./hé/knn.ipynb": NB, "./hé/util.py": b"x = 2", "./hé/._knn.ipynb": b"", ".git/a": b""}
    found = opened({name: tarred(files, compression)})
    assert (found.name, found.files) == (f"{name}/hé/knn.ipynb", {"util.py": b"x = 2"})


def test_tars_and_zips_may_hold_each_other():
    assert opened({"a.zip": zipped({"b.tar": tarred({"knn.ipynb": NB})})}).content == NB
    assert opened({"a.tar": tarred({"b.zip": zipped({"knn.ipynb": NB})})}).content == NB


def test_a_tar_beside_a_notebook_is_its_data():
    data = tarred({"housing.csv": b"1"}, "gz")
    assert opened({"knn.ipynb": NB, "housing.tgz": data}).files == {"housing.tgz": data}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (tarred({"../knn.ipynb": NB}), "unsafe path"),
        (tarred({"/knn.ipynb": NB}), "unsafe path"),
        (header(tarfile.SYMTYPE), "link"),
        (header(tarfile.LNKTYPE), "link"),
        (header(tarfile.REGTYPE, 200_000_001), "too large"),
        (header(tarfile.REGTYPE, 200_000_001, "venv/a"), "too large"),
        (header(tarfile.REGTYPE) * 2001, "too many files"),
        (tarred({"knn.ipynb": NB}, "xz")[:-20], "damaged"),
        (b"", "damaged"),
        (tarred({"knn.pdf": b"%PDF"}), "no notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, reason):
    with pytest.raises(Refused, match=reason):
        opened({"a.tar": content})


@pytest.mark.parametrize(
    "start", [header(tarfile.GNUTYPE_LONGNAME, 10**9), b""], ids=["name", "end"]
)
def test_a_gigabyte_of_nothing_takes_little_memory(start):
    content = bz2.compress(start) + bz2.compress(bytes(5_000_000)) * 200
    tracemalloc.start()
    with pytest.raises(Refused, match="damaged"):
        opened({"a.tar.bz2": content})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(0, 10_000), st.integers(0, 255))
def test_a_damaged_tar_never_gives_other_content(position, value):
    content = bytearray(gzip.compress(tarred({"knn.ipynb": NB}), mtime=0))
    content[position % len(content)] = value
    try:
        files = dict(read_tar(io.BytesIO(content), Allowance()))
    except Refused:
        return
    assert files == {"knn.ipynb": NB}


@pytest.mark.parametrize(
    ("ending", "start"), [("7z", b"7z\xbc\xaf'\x1c"), ("rar", b"Rar!\x1a\x07")]
)
def test_other_archives_get_a_status_that_says_what_is_needed(ending, start):
    with pytest.raises(Refused, match=rf"a \.{ending} archive.*a zip is needed"):
        opened({f"a.{ending}": start + b"\0", "notes.txt": b""})
    assert opened({f"a.{ending}": start + b"\0", "knn.ipynb": NB}).content == NB
