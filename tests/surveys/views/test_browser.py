"""The participant's pages in Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from surveys.models import Response
from tests.factories import make_study

EVERY_KIND_OF_PAGE = {
    "minutes": 10,
    "terminology": "# Terms\n\n| Term | Meaning |\n|---|---|\n| Explanation | The system's account of its decision |",
    "debrief": "The assistant was a mock-up.",
    "groups": [{"name": "Staff", "description": "I work for a lender"}, "Customers"],
    "screening": [{"id": "age", "text": "How old are you?", "kind": "number", "minimum": 1}],
    "quiz": [{"id": "seen", "text": "What did you see?", "kind": "multiple", "options": ["A chat", "A map"]}],
    "questionnaires": [
        "xeq",
        {"instrument": "sse", "checks": [{"id": "swim", "text": "I swim to work."}]},
        {"instrument": "rtlx", "questions": [{"id": "remarks", "text": "Anything else?", "kind": "text"}]},
    ],
    "retest": {"waves": 2},
    "translations": {"de": {"title": "Kreditassistent"}},
}
TOO_SMALL = """() => [...document.querySelectorAll("fieldset label, button")]
    .filter(target => Math.min(target.offsetWidth, target.offsetHeight) < 44).map(target => target.outerHTML)"""


def assert_accessible(page):
    report = Axe().run(page)
    assert not report.violations_count, report.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not page.evaluate(TOO_SMALL)


def test_every_page_passes_axe_and_fits_a_phone(live_server, browser):
    page = browser.new_page(viewport={"width": 320, "height": 640})
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(f"{live_server.url}/s/{make_study(**EVERY_KIND_OF_PAGE).slug}/")
    while page.locator("h1").inner_text() != "Thank you":
        assert_accessible(page)
        if page.locator("[name=age], [name=xeq_1]").count():
            page.locator("form button").click()
            page.wait_for_function("() => document.activeElement.className == 'alert'")
            assert_accessible(page)
        page.evaluate("""() => document.querySelectorAll("fieldset").forEach(box => {
            const input = box.querySelector("input, textarea");
            input.checked = true;
            input.value ||= "20";
        })""")
        with page.expect_navigation():
            page.locator("form button").first.click()
    assert_accessible(page)
    page.get_by_text("Your personal link").click()
    page.get_by_role("link", name="Withdraw").click()
    assert_accessible(page)
    assert not [text for text in complaints if "Content Security Policy" in text and "connect-src" not in text]


def test_by_keyboard_without_javascript_and_back_again(live_server, browser):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(f"{live_server.url}/s/{make_study().slug}/")
    for keys in ([], [], ["Tab", "ArrowDown"] * 18):
        for key in [*keys, "Tab"]:
            page.keyboard.press(key)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    code = page.locator(".code strong").inner_text()
    page.go_back()
    assert page.locator(".code strong").inner_text() == code
    assert Response.objects.get(code=code).answers == {f"xeq_{number}": 2 for number in range(1, 19)}


@pytest.mark.parametrize("scripts", [True, False])
def test_an_unsent_page_keeps_its_answers_and_never_lends_them_to_the_next_round(live_server, browser, scripts):
    questions = [{"id": "why", "text": "Why?", "kind": "text"}, {"id": "how", "text": "How?", "options": ["A", "B"]}]
    steps = [{"repeat": "style", "steps": [{"ask": {"questions": questions}}]}]
    variables = {"style": {"levels": ["a", "b"], "within": True}}
    study = make_study(variables=variables, steps=steps, conditions=[], questionnaires=[])
    page = browser.new_context(java_script_enabled=scripts).new_page()

    def entered():
        return page.get_by_role("textbox").input_value(), page.get_by_label("B", exact=True).is_checked()

    def press(role, name):
        with page.expect_navigation():
            page.get_by_role(role, name=name).click()

    page.goto(f"{live_server.url}/s/{study.slug}/")
    press("button", "I agree")
    page.get_by_role("textbox").fill("Two\nlines")
    page.get_by_label("B", exact=True).check()
    page.context.set_offline(True)
    with page.expect_event("load"):  # The browser's own error page.
        page.get_by_role("button").click()
    page.go_back()
    assert entered() == ("Two\nlines", True)
    page.context.set_offline(False)
    page.get_by_text("Your personal link").click()
    press("link", "Withdraw")
    press("link", "Go back") if scripts else page.go_back()
    assert entered() == ("Two\nlines", True)
    press("button", "Continue")
    assert entered() == ("", False)
    page.go_back()
    assert ("Step 2" in page.inner_text("header"), entered()) == (True, ("", False))
