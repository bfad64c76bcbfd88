"""The pages, in a real browser."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support.fixtures import MARKUP


@pytest.fixture(scope="module")
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        opened = playwright.chromium.launch(executable_path=chromium).new_context(offline=True).new_page()
        requested = []
        opened.on("request", lambda request: requested.append(request.url))
        yield opened
    assert all(url.startswith("file:") and url.endswith(".html") for url in requested)


@pytest.fixture(scope="module")
def site(university, tmp_path_factory):
    return Path(
        university.workspace.call("report", "--output", tmp_path_factory.mktemp("site")).stdout.strip()
    )


@pytest.fixture(scope="module")
def teachers(university):
    scores = university.workspace.view("teacher_scores")
    latest = university.workspace.view("terms").query("state == 'published'").term.iloc[-1]
    return scores[scores.term == latest]


def assert_accessible(page):
    assert page.title() and page.locator("html[lang]").count() == page.locator("h1").count() == 1
    assert page.locator("svg:not([aria-label]):not([aria-hidden]):not(:has(title))").count() == 0
    assert page.locator("th:not([scope]), script").count() == 0
    assert not re.search(r"\b(None|nan)\b(?! for)", page.inner_text("body"))
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.set_viewport_size({"width": 1100, "height": 800})


def test_a_reader_goes_from_the_index_to_a_teacher(page, site, teachers):
    scored = teachers.dropna(subset=["tae", "peer_score"]).iloc[0]
    page.goto(site.as_uri())
    page.locator(f"a[href$='teachers/{scored.teacher}.html']").first.click()
    assert page.locator("h2").all_inner_texts()[:4] == [
        "What was answered",
        "The five dimensions",
        "The four rater groups",
        "How the score adds up",
    ]
    sums = page.locator("table:has(tfoot) td:last-child").all_inner_texts()
    assert float(sums[-1]) == round(scored.tae, 4) == pytest.approx(sum(map(float, sums[:-1])), abs=1e-3)
    assert "estimates, not the record" in page.inner_text("body")
    assert page.pdf().startswith(b"%PDF")


def test_each_kind_of_page_is_accessible(page, site, university):
    audit = Path(university.workspace.call("audit").stdout.strip())
    folders = [min((site.parent / folder).iterdir()) for folder in ("teachers", "departments")]
    for path in (site, site.with_name("campus.html"), *folders, audit):
        page.goto(path.as_uri())
        assert_accessible(page)


def test_a_teachers_page_names_nobody_else_and_links_nowhere(site, teachers):
    for teacher in teachers.teacher:
        text = (site.parent / "teachers" / f"{teacher}.html").read_text()
        assert [other for other in teachers.teacher if other in text] == [teacher]
        assert "href=" not in text


def test_users_text_stays_text(page, school, tmp_path):
    school.workspace.call("report", "--output", tmp_path)
    for name in ("index.html", "teachers/T1.html", "departments/D1.html"):
        page.goto((tmp_path / name).as_uri())
        assert MARKUP in page.text_content("body")
        assert page.locator("img").count() == 0
