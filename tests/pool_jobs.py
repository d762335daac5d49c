"""Jobs for the pool's tests, in a module that a new process can import."""

from contextlib import contextmanager, nullcontext
from operator import call
from tempfile import TemporaryDirectory


def calling():
    return nullcontext(call)


@contextmanager
def in_folder(folder):
    with TemporaryDirectory(dir=folder):
        yield call
