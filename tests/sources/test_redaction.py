import pytest
from hypothesis import given
from hypothesis import strategies as st

from termscore.comments.redaction import Redactor

redact = Redactor(names=["Dr. Grace Field", "欧阳明"], keep=["Simulink"])


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("Write to a.lee+x@uni.example.edu.", "Write to [email]."),
        ("alee (at) example dot edu", "[email]"),
        ("My number is s1234567, or 2021-0045-12.", "My number is [number], or [number]."),
        ("Call +1 (813) 555-0100 or find jd1234", "Call [number] or find [number]"),
        ("See https://example.org/~ann or @ann_lee", "See [link] or [name]"),
        ("I live at 12 Long Hill Road now", "I live at [address] now"),
        ("Priya Raman's group never met.", "[name]'s group never met."),
        ("ask nguyen or OLUWASEUN", "ask [name] or [name]"),
        ("Mark was rude, and so was Will.", "[name] was rude, and so was [name]."),
        ("great class - bob", "great class - [name]"),
        ("my friend john agrees", "my friend [name] agrees"),
        ("Prof. Stone and Mary-Jane O'Brien", "Prof. [name] and [name]"),
        ("Thanks to José J. Müller.", "Thanks to [name]."),
        ("We liked Field, and the field trips.", "We liked [name], and the field trips."),
        ("Спасибо Ivan", "[name]"),
        (
            "我叫张小明。学号20210001。王老师和欧阳明都很好",
            "我叫[name]。学号[number]。[name]老师和[name]都很好",
        ),
    ],
)
def test_what_could_name_someone_goes(text, redacted):
    assert redact(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "Will the exam be marked? I didn't get a mark in 2023-2024.",
        "EECS 280 was well organised, and my favourite. The TA used Python and Simulink on Monday.",
        "Great class. Good, clear notes. He was GREAT, 10/10.",
        "老师讲得很清楚",
    ],
)
def test_ordinary_words_stay(text):
    assert redact(text) == text


@given(
    st.text(max_size=30),
    st.from_regex(r"[a-z]{1,8}@[a-z]{1,8}\.edu|[A-Za-z]?[0-9]{6,10}", fullmatch=True),
    st.text(max_size=30),
)
def test_no_address_or_number_survives_any_surroundings(before, private, after):
    assert private not in redact(f"{before} {private} {after}")
