"""Removes names, addresses and numbers from a comment before it is stored. In doubt, a word goes.

There is no list of students to look for, so a name is known by what it is not: an ordinary English word.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from hunspell import Hunspell

NAME = "[name]"
PATTERNS = [
    (
        r"(?a)(?<![\w.+'-])[\w.+'-]{1,64}(?:@| @ | ?[(\[]at[)\]] ?)[\w-]{1,63}(?:(?:\.| dot )[\w-]{1,63})+",
        "[email]",
    ),
    (r"(?ai)\b(?:https?://|www\.)[!-~]+", "[link]"),
    (r"(?a)(?<!\w)@[\w.]{2,}", NAME),
    (
        r"(?ai)\b\d{1,5} (?:\w+ ){1,3}(?:street|st\.|avenue|ave\b|road|rd\b|lane|boulevard|blvd\b)",
        "[address]",
    ),
    # Seven or more digits, however grouped, but not a span of years.
    (
        r"(?a)(?<![\w-])(?!(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d\b)\+?\(?\d(?:[ ()./-]{0,2}\d){6,20}\b",
        "[number]",
    ),
    (r"(?a)(?<![\w/-])(?=[\w/-]{0,30}?\d{5})[\w/-]+", "[number]"),
    # User names such as jd1234 and abc12de. Course codes are written in capitals.
    (r"(?a)\b[a-z]{2,12}\.?\d{2,4}[a-z]{0,3}\b", "[number]"),
    (
        r"(?<=我叫)[\u4e00-\u9fff]{2,3}|(?<=名字是)[\u4e00-\u9fff]{2,3}|(?<=姓名[:\uff1a])[\u4e00-\u9fff]{2,3}",
        NAME,
    ),
]
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁任沈姚卢"
    "姜崔钟谭陆汪范金石廖贾夏韦傅邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔汤高方白"
)
PATTERNS += [
    (rf"[{SURNAMES}][\u4e00-\u9fff]{{0,2}}?(?=同学|老师|教授|助教|学长|学姐)", NAME),
    (rf"(?:(?<=我是)|(?<=同学)|(?<=室友))[{SURNAMES}][\u4e00-\u9fff]{{1,2}}", NAME),
]
# Words in scripts that have capitals. The first branch steps over what is already redacted.
LETTERS = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u036f\u0370-\u052f\u1e00-\u1eff"
WORD = re.compile(
    rf"\[(?:name|email|link|address|number)\]|(?<![\d{LETTERS}])[{LETTERS}]+(?:['\u2019][{LETTERS}]+)?"
)
TITLES = {"dr", "prof", "professor", "mr", "mrs", "ms", "miss", "mx", "sir", "madam"}
BEFORE_A_NAME = re.compile(
    r"(?i)\b(?:name is|name's|named|called|signed|regards|sincerely"
    r"|friend|classmate|partner|roommate|teammate)\W{1,3}$"
)
# Will and Mark open a sentence as words too. What follows tells which.
AFTER_A_NAME = re.compile(
    r"(?:['\u2019]s|,| (?:is|was|has|had|did|does|and|always|never|from|who|\w+ed|said|kept|took|made))\b"
)
COURSE_NUMBER = re.compile(r" ?-?\d{3,4}[A-Z]?\b")
ORDINARY = """
    i i'm i've i'd i'll ta tas gsi phd ok okay prof dr mr mrs ms mx gpa pdf pdfs ppt hw lms stem qa faq ai
    monday tuesday wednesday thursday friday saturday sunday
    january february march july september october november december
    english french german spanish chinese japanese italian latin greek arabic american european
    canvas moodle blackboard zoom teams piazza youtube google powerpoint powerpoints excel
    python java matlab linux sql
    dont didnt doesnt wasnt isnt couldnt wouldnt im ive thats alot lol covid
"""
SPELLINGS = (
    ("is", "iz"),
    ("ys", "yz"),
    ("our", "or"),
    ("tre", "ter"),
    ("ll", "l"),
    ("mme", "m"),
    ("tis", "tic"),
)


@cache
def _dictionary() -> tuple[Any, set[str]]:
    """Hunspell's American dictionary, and the words that it lists with a capital."""
    entries = (files("hunspell") / "dictionaries" / "en_US.dic").read_text(encoding="latin-1").split()
    names = {entry.partition("/")[0] for entry in entries}
    return Hunspell("en_US"), {name.lower() for name in names if name.istitle()}


@lru_cache(maxsize=200_000)
def _kinds(word: str) -> tuple[bool, bool]:
    """Whether a lower-case word is ordinary, in British spelling too, and whether it is a known name."""
    if len(word) > 40 or max(word) > "\xff":
        return False, False
    speller, names = _dictionary()
    forms = {
        word,
        *(american.join(word.rsplit(british, 1)) for british, american in SPELLINGS if len(word) > 5),
    }
    return any(map(speller.spell, forms)), word in names


class Redactor:
    """`names` are removed wherever they stand, unless they are ordinary words in lower case."""

    def __init__(self, names: Iterable[str] = (), keep: Iterable[str] = ()) -> None:
        names = list(names)
        self._names = {
            word.lower() for name in names for word in WORD.findall(name) if len(word) > 1
        } - TITLES
        self._keep = {
            *ORDINARY.split(),
            *TITLES,
            *(word.lower() for each in keep for word in WORD.findall(each)),
        }
        self._patterns = [(re.compile(pattern), mark) for pattern, mark in PATTERNS]
        if unspaced := [re.escape(name) for name in names if len(name) > 1 and not WORD.search(name)]:
            self._patterns.insert(0, (re.compile("|".join(unspaced)), NAME))

    def __call__(self, text: str) -> str:
        for pattern, mark in self._patterns:
            text = pattern.sub(mark, text)
        pieces, end, previous, was_name = [], 0, "", False
        for match in WORD.finditer(text):
            gap = text[end : match.start()]
            follows_name = was_name and gap in (" ", "-", ". ") and (gap != ". " or len(previous) == 1)
            follows_title = previous in TITLES and gap in (" ", ".", ". ")
            word = re.sub(r"['\u2019]s$", "", match[0])
            was_name = not word.startswith("[") and self._is_name(word, match, follows_name, follows_title)
            if not (was_name and follows_name):
                pieces += [gap, NAME if was_name else word]
            pieces.append(match[0][len(word) :])
            end, previous = match.end(), word.lower()
        return "".join([*pieces, text[end:]])

    def _is_name(self, word: str, match: re.Match[str], follows_name: bool, follows_title: bool) -> bool:
        text, lower = match.string, word.lower().replace("\u2019", "'")
        if lower in self._keep and lower not in self._names:
            return False
        if len(word) == 1:
            return word.isupper() and (follows_name or follows_title) and word != "A"
        is_ordinary, is_known = _kinds(lower)
        is_known = is_known or lower in self._names
        if word[0].isupper() and (follows_name or follows_title) and (is_known or not word.isupper()):
            return True
        if not is_ordinary:
            is_acronym = word.isupper() and len(word) <= 3 and not follows_name
            return is_known or not (is_acronym or COURSE_NUMBER.match(text, match.end()))
        if not is_known:
            return False
        before = text[max(match.start() - 20, 0) : match.start()]
        if not word.istitle():
            is_surname = follows_name and len(word) > 3 and lower not in ("will", "made", "gives")
            is_signature = before.rstrip().endswith(("-", "~")) and match.end() >= len(text.rstrip(". "))
            return (
                is_surname
                or is_signature
                or (bool(BEFORE_A_NAME.search(before)) and len(word) > 2 and lower != "will")
            )
        if before.rstrip(" \"'(*\u201c")[-1:] not in ".!?\n":
            return True
        following = WORD.match(text, match.end() + 1)
        opens_full_name = following and following[0].istitle() and following[0].lower() not in self._keep
        return lower not in SENTENCE_OPENERS and bool(
            opens_full_name or AFTER_A_NAME.match(text, match.end()) or not text[match.end() :].strip()
        )


# Also names or symbols in the dictionary, but hardly ever so at the head of a sentence.
SENTENCE_OPENERS = {
    "he",
    "it",
    "as",
    "at",
    "in",
    "no",
    "so",
    "be",
    "good",
    "best",
    "more",
    "love",
    "ask",
    "lab",
    "class",
}


def quote(value: str) -> str:
    """A cell, made fit for an error message: a wrongly mapped column may hold anything."""
    safe = Redactor()(value[:200])
    return repr(safe if len(safe) <= 40 else f"{safe[:40]}...")
