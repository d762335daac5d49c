"""Pairs of students whose code shares more than chance explains: leads, never verdicts.

A fingerprint weighs more the fewer students have it. A pair is a lead when what it shares is rare
enough, and is either most of one student's work or far more than classmates usually share.
"""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from math import log
from typing import NamedTuple

_SHARE = 0.75  # of the lighter submission's weight
_EVIDENCE = 2.5  # in multiples of log(number of pairs), since more pairs bring more coincidences
_STANDS_OUT = 2.2  # times the evidence between the median student and their closest classmate
_PRIOR = 20  # a small class cannot tell what is rare, so it is weighed as if it were larger
_COMMON = 0.2  # what a larger part of the class has is no evidence at all,
_FEW = 4  # unless that part is no more students than this
_CROWD = 50  # what more students than this have is no reason to compare two of them
_PROBES = 24  # how many of a student's rarest fingerprints are looked up among the others'
_CANDIDATES = 3

Prints = Sequence[Sequence[int]]  # each student's fingerprints, in order


class Pair(NamedTuple):
    first: int  # places in the class
    second: int
    share: float


def pack(fingerprints: Iterable[int]) -> bytes:
    return array("I", sorted(fingerprints)).tobytes()


def similar_pairs(packed: Sequence[bytes]) -> list[Pair]:
    """Find the leads in a class, closest first, with a bounded amount of work per student."""
    prints = [memoryview(student).cast("I") for student in packed]
    writers = sum(1 for own in prints if own)
    size, few = writers + _PRIOR, max(_FEW, writers * _COMMON)
    holders = _holders(prints)
    rarity = [0.0] + [log(size / count) for count in range(1, size)]
    weights = [sum(map(rarity.__getitem__, map(holders.get, own, repeat(1)))) for own in prints]

    compared: dict[Pair, float] = {}
    closest = [0.0] * len(prints)
    for one, others in _candidates(prints, holders):
        own = set(prints[one])
        for other in others:
            shared = Counter(map(holders.__getitem__, own.intersection(prints[other]))).items()
            # Fingerprints that equally many students have are mostly one well-known snippet, so
            # they count for less than their number, unless hardly anyone else has them.
            evidence = sum(
                rarity[count] * n ** (0.5 + 0.5 / count) for count, n in shared if count <= few
            )
            evidence /= log(size * size / 2)
            closest[one] = max(closest[one], evidence)
            if evidence >= _EVIDENCE:
                weight = sum(rarity[count] * n for count, n in shared)
                share = round(weight / min(weights[one], weights[other]), 6)
                compared[Pair(min(one, other), max(one, other), share)] = evidence
    if not compared:
        return []
    ranked = sorted(evidence for evidence, own in zip(closest, prints, strict=True) if own)
    unusual = _STANDS_OUT * max(ranked[len(ranked) // 2], _EVIDENCE)
    leads = [pair for pair, found in compared.items() if pair.share >= _SHARE or found >= unusual]
    return sorted(leads, key=lambda pair: (-pair.share, pair))


def _holders(prints: Prints) -> dict[int, int]:
    """Count who has each fingerprint, leaving out the many that only one student has.

    Counting one range at a time means that those are never all in memory together.
    """
    holders: dict[int, int] = {}
    step = 2**29
    for low in range(0, 2**32, step):
        ranges = (own[bisect_left(own, low) : bisect_left(own, low + step)] for own in prints)
        counts = Counter(chain.from_iterable(ranges))
        holders |= {mark: count for mark, count in counts.items() if count > 1}
    return holders


def _candidates(prints: Prints, holders: dict[int, int]) -> Iterator[tuple[int, list[int]]]:
    """Give each student the few classmates who have the most of their rarest fingerprints."""
    rare = {mark for mark, count in holders.items() if count <= _CROWD}
    who_has = defaultdict(list)
    for student, own in enumerate(prints):
        for mark in rare.intersection(own):
            who_has[mark].append(student)
    for student, own in enumerate(prints):
        probes = sorted(rare.intersection(own), key=holders.__getitem__)[:_PROBES]
        met = Counter(chain.from_iterable(who_has[mark] for mark in probes))
        del met[student]
        yield student, [other for other, _ in met.most_common(_CANDIDATES)]
