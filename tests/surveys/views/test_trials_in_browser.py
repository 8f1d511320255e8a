"""Decision trials in Chromium."""

from surveys.models import Trial
from tests.surveys.fieldwork.cases import load, loans, picture
from tests.surveys.views.test_browser import assert_accessible

EVERYTHING = {"first_decision": True, "confidence": True, "feedback": True, "order": "fixed", "seconds": 60}
TEXT = "# Applicant {n}\n\n| Fact | Value |\n|---|---|\n| Share of income going on debts | 27% |"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_trials_pass_axe_on_a_phone_and_are_timed_and_work_without_javascript(live_server, browser, team, tmp_path):
    (tmp_path / "a.png").write_bytes(picture("red"))
    rows = loans(2, text=TEXT, image="a.png", explanation_image="a.png", explanation_text="Low **debts**.")
    address = f"{live_server.url}/s/{load(tmp_path, rows, trials=EVERYTHING).slug}/"
    page = browser.new_page(viewport={"width": 320, "height": 640})
    page.goto(address)
    press(page, "Tab")
    for keys in (["Tab", "Space", "Tab"], ["Tab", "ArrowDown", "Tab", "Space", "Tab"], ["Tab"]):
        assert_accessible(page)
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        press(page, "Tab", *keys)  # The first stop is the case's table, which could scroll.
    trial = Trial.objects.get()
    assert (trial.first, trial.final, trial.confidence) == ("Lend", "Refuse", 1)
    assert 0 < trial.first_seconds < trial.seconds < trial.server_seconds

    assert not page.locator(":checked").count()
    page.get_by_label("Refuse").check()
    again = page.reload()
    assert again.request.method == "GET" and "no-store" in again.headers["cache-control"]
    assert page.locator("h1").inner_text() == "Case 2 of 2" and page.get_by_label("Refuse").is_checked()
    page.evaluate("performance.now = () => 1e6")
    page.wait_for_function("() => document.activeElement.matches('.late')")
    assert not page.locator("fieldset").count()
    assert_accessible(page)

    plain = browser.new_context(java_script_enabled=False).new_page()
    plain.goto(page.url)
    for keys in (["Tab", "ArrowDown", "Tab"], ["Tab", "Space", "Tab", "ArrowDown", "Tab"], ["Tab"]):
        press(plain, "Tab", *keys)
    trial = Trial.objects.last()
    assert (trial.first, trial.final, trial.confidence, trial.seconds) == ("Refuse", "Lend", 2, trial.server_seconds)
    assert plain.locator("h1").inner_text() == "Thank you"
