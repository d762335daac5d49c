"""Pairs of students whose code shares more than chance explains: leads, never verdicts."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from itertools import chain
from math import log
from typing import NamedTuple

SHARE = 0.7  # of the smaller submission's weight
EVIDENCE = 4.0  # the shared weight needed, in multiples of log(number of pairs)
_PRIOR = 20  # a small class cannot tell what is rare, so it is weighed as if it were larger
_CROWD = 25  # what more students than this have is no reason to compare two of them
_PROBES = 24  # the rarest fingerprints of each student are looked up among the others'
_CANDIDATES = 3


class Pair(NamedTuple):
    first: int  # places in the class
    second: int
    share: float


def pack(fingerprints: Iterable[int]) -> bytes:
    return array("I", sorted(fingerprints)).tobytes()


def similar_pairs(packed: Sequence[bytes]) -> list[Pair]:
    """Find the leads in a class, closest first, with a bounded amount of work per student."""
    prints = [memoryview(student).cast("I") for student in packed]
    size = sum(1 for student in prints if student) + _PRIOR
    holders = Counter(chain.from_iterable(prints))
    weight_by_count = [0.0] + [log(size / count) for count in range(1, size)]

    def weigh(fingerprints: Iterable[int]) -> float:
        return sum(map(weight_by_count.__getitem__, map(holders.__getitem__, fingerprints)))

    weights = [weigh(student) for student in prints]
    enough = EVIDENCE * log(size * size / 2)
    found: dict[tuple[int, int], float] = {}
    for one, others in _candidates(prints, holders):
        own = set(prints[one])
        for other in others:
            shared = weigh(own.intersection(prints[other]))
            if shared >= enough and (share := shared / min(weights[one], weights[other])) >= SHARE:
                found[min(one, other), max(one, other)] = min(round(share, 6), 1.0)
    pairs = [Pair(*students, share) for students, share in found.items()]
    return sorted(pairs, key=lambda pair: (-pair.share, pair))


def _candidates(
    prints: Sequence[Sequence[int]], holders: Counter[int]
) -> Iterable[tuple[int, list[int]]]:
    rare = {mark for mark, count in holders.items() if 2 <= count <= _CROWD}
    who_has = defaultdict(list)
    for student, marks in enumerate(prints):
        for mark in rare.intersection(marks):
            who_has[mark].append(student)
    for student, marks in enumerate(prints):
        probes = nsmallest(_PROBES, rare.intersection(marks), key=holders.__getitem__)
        met = Counter(chain.from_iterable(who_has[mark] for mark in probes))
        del met[student]
        yield student, [other for other, _ in met.most_common(_CANDIDATES)]
