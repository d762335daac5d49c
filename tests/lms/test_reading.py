import io
import multiprocessing
import os
import stat
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classmark.errors import Refused
from classmark.lms.find import find_attempts
from classmark.lms.reading import read_files
from classmark.notebooks.zips import Allowance, read_zip
from lms_files import write, zipped


def find(path):
    return {a.student: a.parts for a in find_attempts([path], assignment="knn")}


def read(content, **budget):
    return read_zip(io.BytesIO(content), Allowance(**budget))


def link():
    member = zipfile.ZipInfo("knn.ipynb")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({member: "elsewhere"})


def with_directory_byte(offset, value):
    content = bytearray(zipped({"knn.ipynb": "a" * 100}))
    content[content.index(b"PK\x01\x02") + offset] = value
    return bytes(content)


def test_litter_is_left_out_and_inner_zips_stay_closed():
    inner = zipped({"a": "b"})
    files = {"hw\\knn.ipynb": "x", "./in.zip": inner, "hw/": "", "__MACOSX/._a": "", ".git/a": ""}
    assert read(zipped(files)) == {"hw/knn.ipynb": b"x", "in.zip": inner}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (zipped({"../a": ""}), "unsafe path"),
        (zipped({"a\\..\\..\\b": ""}), "unsafe path"),
        (zipped({"/a": ""}), "unsafe path"),
        (link(), "link"),
        (with_directory_byte(8, 1), "password"),
        (with_directory_byte(10, 12), "compression"),
        (with_directory_byte(24, 5), "damaged"),
        (zipped({"a": "b"})[:-9], "damaged"),
        (zipped({str(n): "" for n in range(2001)}), "too many files"),
        (with_directory_byte(27, 0x7F), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(content, reason):
    with pytest.raises(Refused, match=reason):
        read(content)


def test_one_budget_covers_several_zips():
    budget, content = Allowance(size=15), zipped({"a": "x" * 10})
    read_zip(io.BytesIO(content), budget)
    with pytest.raises(Refused, match="too large"):
        read_zip(io.BytesIO(content), budget)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(0, 120), st.integers(0, 255))
def test_a_damaged_zip_never_gives_other_content(position, value):
    content = bytearray(zipped({"knn.ipynb": "a" * 100}))
    content[position] = value
    try:
        files = read(bytes(content))
    except Refused:
        return
    assert list(files.values()) in ([b"a" * 100], [])


def test_one_bad_submission_leaves_the_others(tmp_path):
    folder = write(tmp_path / "x", {"a.ipynb": "a", "big.ipynb": ""})
    os.truncate(folder / "big.ipynb", 200_000_001)
    (folder / "link.ipynb").symlink_to(folder / "a.ipynb")
    os.mkfifo(folder / "pipe.zip")
    found = find(folder)
    assert read_files(found["a"]) == {"a.ipynb": b"a"}
    for student, reason in [("big", "too large"), ("link", "link"), ("pipe", "not a file")]:
        with pytest.raises(Refused, match=reason):
            read_files(found[student])


def test_forked_workers_share_one_reading_of_the_zip(tmp_path, monkeypatch):
    files = {f"s{n}_{n}_{n}_knn.ipynb": str(n) * 500 for n in range(3000, 3300)}
    found = list(find(write(tmp_path / "x.zip", files)).values())
    read_files(found[0])
    monkeypatch.setattr("classmark.lms.reading.open_zip", None)
    with multiprocessing.get_context("fork").Pool(3) as pool:
        contents = pool.map(read_files, found, chunksize=5)
    assert contents == [{"knn.ipynb": content.encode()} for content in files.values()]
