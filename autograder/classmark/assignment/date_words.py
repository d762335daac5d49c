"""The words in dates: English ones, and those of other languages as Unicode's CLDR has them."""

import re
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import normalize

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = {name[:end]: n for n, name in enumerate(_MONTHS, 1) for end in (3, None)} | {"sept": 9}
WEEKDAYS = frozenset({name[:end] for name in _DAYS for end in (3, None)} | {"tues", "thurs"})
FILLERS = frozenset({"at", "of", "on", "the", "by"})

# Thai and Persian are left out, since their dates count the years of other calendars.
LANGUAGES = (
    *("ar", "bg", "ca", "cs", "cy", "da", "de", "de_AT", "el", "es", "es_MX", "et", "eu", "fi"),
    *("fr", "fr_CA", "ga", "gl", "he", "hr", "hu", "id", "is", "it", "ja", "ko", "lt", "lv"),
    *("ms", "nb", "nl", "nn", "pl", "pt", "pt_PT", "ro", "ru", "sk", "sl", "sr", "sr_Latn"),
    *("sv", "tr", "uk", "zh", "zh_Hant"),
)
# People and LMSs put these in dates, but CLDR's patterns do not.
_OTHER_FILLERS = (
    *("um", "uhr", "om", "uur", "à", "er", "às", "a", "las", "les", "del", "alle", "ore"),
    *("den", "kl", "klo", "o", "в", "г", "р"),
)
_NUMBERED_MONTH = re.compile(r"(?<!\d)(0?[1-9]|1[0-2]) ?[月월]")
_LETTER = r"[^\W\d_]"


class _Vocabulary(NamedTuple):
    pattern: re.Pattern[str]
    english: dict[str, str]

    def translate(self, text: str) -> str:
        return self.pattern.sub(lambda found: f" {self.english[found[1]]} ", text)


def translations(text: str) -> set[str]:
    """The text, which is in lower case, in English from each language that has all its words."""
    text = _NUMBERED_MONTH.sub(lambda found: f" {_MONTHS[int(found[1]) - 1]} ", text)
    text = re.sub("[،、]", ",", re.sub("(?<=\\d)[年년日일]", " ", text))
    return {" ".join(words.translate(text).split()) for words in _fitting(re.sub(r"\d", "0", text))}


@lru_cache(maxsize=1024)
def _fitting(shape: str) -> list[_Vocabulary]:
    """A column of dates has few shapes, so the languages are tried once for each."""
    english = {*MONTHS, *WEEKDAYS, *FILLERS, "am", "pm", "h", "utc", "gmt", "z"}
    return [
        words
        for words in map(_vocabulary, LANGUAGES)
        if english.issuperset(re.findall(f"{_LETTER}+", words.translate(shape)))
    ]


@cache
def _vocabulary(language: str) -> _Vocabulary:
    from babel import Locale

    locale = Locale.parse(language)
    patterns = [str(p) for p in (*locale.date_formats.values(), *locale.datetime_formats.values())]
    quoted = [literal for pattern in patterns for literal in re.findall("'([^']+)'", pattern)]
    names = dict.fromkeys((*quoted, *_OTHER_FILLERS), "at")
    # Where one word has two meanings, as "mar" has in Spanish, the later loop wins.
    for width in ("abbreviated", "wide"):
        names |= {locale.day_periods["format"][width].get(h, h): h for h in ("am", "pm")}
    for kind, english in ((locale.days, _DAYS), (locale.months, ("", *_MONTHS))):
        for context in ("format", "stand-alone"):
            for width in ("abbreviated", "wide"):
                names |= {name: english[n] for n, name in kind[context][width].items()}
    plain = {
        key: meaning
        for name, meaning in names.items()
        if (key := normalize("NFKC", name).casefold().strip(" .,")) and not re.search(r"\d", key)
    }
    choices = "|".join(map(re.escape, sorted(plain, key=len, reverse=True)))
    return _Vocabulary(re.compile(rf"(?<!{_LETTER})({choices})(?!{_LETTER})\.?"), plain)
