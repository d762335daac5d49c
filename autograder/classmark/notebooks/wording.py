"""Tells a student's words from the lesson's, in a cell that holds both.

Texts are compared by their words alone, since editors wrap lines and write emphasis differently.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import islice, pairwise
from typing import NamedTuple

from classmark.notebooks.cells import Cell

MAX_WORDS = 20_000  # of one cell; any beyond these are taken for the student's
_CHARACTER_WORDS = "\u2e80-\u9fff"  # Chinese and Japanese are written without spaces
_WORD = re.compile(rf"data:image/[^)\s]*|[{_CHARACTER_WORDS}]|[^\W_{_CHARACTER_WORDS}]+")
_SENTENCE_END = re.compile(r"(?m)(?<=[.?!:])[*_)\"”]*\s|[。？！]|\n\s*\n|\n(?= *[-*#|>])")
_BLANK_TO_FILL = re.compile(r"___|\.\.\.|…")


def _find_words(text: str) -> list[re.Match[str]]:
    return list(islice(_WORD.finditer(text), MAX_WORDS))


def words(text: str) -> list[str]:
    return [word[0] for word in _find_words(text)]


def digest(cell: Cell) -> str:
    """Equal for cells that differ only in layout."""
    parts = cell.source.split() if cell.kind == "code" else words(cell.source)
    return hashlib.sha256(" ".join(parts).encode(errors="replace")).hexdigest()[:8]


class Wording:
    """A cell's text, ready to be compared with another's."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        found = words(text)
        self.phrases = set(zip(found, found[1:], found[2:], strict=False))

    def comes_from(self, given: "Wording") -> bool:
        """Whether this is the given cell, or a part of it, with some changes or additions."""
        if len(given.phrases) < 4:  # so few words could be anywhere by chance
            ends = self.text.startswith(given.text) or self.text.endswith(given.text)
            return bool(given.text) and ends
        shared = len(self.phrases & given.phrases)
        return 2 * shared >= len(given.phrases) or 2 * shared >= len(self.phrases) > 8


class Addition(NamedTuple):
    text: str
    replaces: str  # the sentences of the lesson that are missing at this place

    def is_rewording(self) -> bool:
        """Whether it says what it replaces in nearly the same words."""
        old, new = words(self.replaces.casefold()), words(self.text.casefold())
        if len(new) > len(old) + 3 or _BLANK_TO_FILL.search(self.replaces):
            return False
        # An answer often repeats its question, but as a statement.
        asks_the_same = self.text.count("?") == self.replaces.count("?")
        return asks_the_same and SequenceMatcher(None, old, new, autojunk=False).ratio() >= 0.6


def take_apart(text: str, given: Mapping[int, str]) -> Iterator[int | Addition]:
    """The text in order: for each sentence of a given cell that cell's key, and what is between."""
    sentences = [(key, s) for key, cell in given.items() for s in _sentences(cell) if words(s)]
    theirs = _find_words(text)
    spans = _spans([word[0] for word in theirs], [words(sentence) for _, sentence in sentences])
    done, missing = 0, ""
    for number, (key, sentence) in enumerate(sentences):
        if number not in spans:
            missing += sentence
            continue
        first, last = theirs[spans[number].start], theirs[spans[number].stop - 1]
        opening, closing = _punctuation(sentence)
        before = text[done : first.start()]
        if _WORD.search(before):
            yield Addition(before.removesuffix(opening).strip(), missing)
        yield key
        done, missing = last.end(), ""
        done += len(closing) if text.startswith(closing, done) else 0
    if _WORD.search(text, done):
        yield Addition(text[done:].strip(), missing)


def _spans(text: list[str], sentences: list[list[str]]) -> dict[int, range]:
    """Where each sentence is, if it is there whole and in order. Long ones are the surest."""
    spans: dict[int, range] = {}
    for number, sentence in sorted(enumerate(sentences), key=lambda pair: -len(pair[1])):
        low = max((span.stop for n, span in spans.items() if n < number), default=0)
        high = min((span.start for n, span in spans.items() if n > number), default=len(text))
        starts = range(low, high - len(sentence) + 1)
        # Its place is most likely right beside the sentence that follows it.
        for start in reversed(starts) if number + 1 in spans else starts:
            if text[start] == sentence[0] and text[start : start + len(sentence)] == sentence:
                spans[number] = range(start, start + len(sentence))
                break
    return spans


def _sentences(text: str) -> list[str]:
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


def _punctuation(sentence: str) -> tuple[str, str]:
    found = _find_words(sentence)
    return sentence[: found[0].start()].lstrip(), sentence[found[-1].end() :].rstrip()
