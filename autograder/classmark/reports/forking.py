"""Sharing a long stream of small jobs among forked processes."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Generic, TypeVar

import msgspec

Item = TypeVar("Item")
Done = TypeVar("Done")

BATCH = 100  # enough to pay for a fork, and few enough to hold in memory


def forked_map(
    work: Callable[[Item], Done], items: Iterable[Item], kind: type[Done], jobs: int
) -> Iterator[Done]:
    """Like `map`, with up to `jobs` batches under way at once.

    A child inherits its batch, so nothing is copied to it and it never touches the database.
    Unlike a pool's workers, it also ends by itself if the parent is killed.
    """
    items = iter(items)
    yield from map(work, islice(items, 1))  # the children then inherit warm caches
    if jobs == 1 or sys.platform != "linux":
        yield from map(work, items)
        return
    running: deque[_Child[Item, Done]] = deque()
    try:
        while len(batch := list(islice(items, BATCH))) == BATCH:
            if len(running) == jobs:
                yield from running.popleft().results(kind)
            running.append(_Child(work, batch))
        rest = [work(item) for item in batch]
        while running:
            yield from running.popleft().results(kind)
        yield from rest
    finally:
        for child in running:
            child.wait()


class _Child(Generic[Item, Done]):
    def __init__(self, work: Callable[[Item], Done], batch: list[Item]) -> None:
        self._work, self._batch = work, batch
        self._reading, writing = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                os.close(self._reading)
                with open(writing, "wb") as pipe:
                    pipe.write(msgspec.msgpack.encode([work(item) for item in batch]))
                os._exit(0)
            finally:
                os._exit(1)
        os.close(writing)

    def wait(self) -> bytes | None:
        with open(self._reading, "rb") as pipe:
            reply = pipe.read()
        return reply if os.waitpid(self._pid, 0)[1] == 0 else None

    def results(self, kind: type[Done]) -> list[Done]:
        if (reply := self.wait()) is None:
            # Doing the batch here either succeeds or raises the error where it can be told.
            return [self._work(item) for item in self._batch]
        return msgspec.msgpack.decode(reply, type=list[kind])  # type: ignore[valid-type]
