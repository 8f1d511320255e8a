import csv

from axe_playwright_python.sync_playwright import Axe

from surveys.models import Study
from tests.factories import PASSWORD


def cases():
    rows = ["case,text,option 1,option 2,correct,advice,explanation_text,accuracy,explanation"]
    for number in range(16):
        for accuracy, wrong in (("high", 2), ("low", 6)):
            advice = "Decline" if number < wrong else "Approve"
            start = f"c{number},Applicant {number},Approve,Decline,Approve,{advice}"
            rows += [f"{start},,{accuracy},none", f"{start},Because of their income.,{accuracy},why"]
    return {"name": "loans.csv", "mimeType": "text/csv", "buffer": "\n".join(rows).encode()}


def test_a_two_by_two_study_of_trials_is_built_answered_on_a_phone_and_exported(browser, live_server, owner, settings):
    settings.CLARIMETER_URL = live_server.url
    page, errors = browser.new_page(viewport={"width": 1440, "height": 900}), []
    page.on("pageerror", errors.append)
    preview = page.frame_locator("#preview iframe")

    def press(name):
        page.get_by_role("button", name=name, exact=True).last.click()

    def follow(name):
        page.get_by_role("link", name=name, exact=True).last.click()
        page.wait_for_load_state()

    page.goto(live_server.url)
    page.get_by_label("Mail address or user name").fill(owner.email)
    page.get_by_label("Password").fill(PASSWORD)
    press("Sign in")
    follow("New study")
    page.get_by_label("Title").fill("Loans")
    page.get_by_label("Consent text").fill("We store your answers.")
    page.locator("[name=questionnaires][value=xeq]").uncheck()
    page.locator("[name=questionnaires][value=hoffman-trust]").check()
    press("Create study")

    follow("Design")
    follow("Variables")
    for name, levels in (("accuracy", "high\nlow"), ("explanation", "none\nwhy")):
        press("+ Add variable")
        page.get_by_label("Name", exact=True).last.fill(name)
        page.get_by_label("Levels").last.fill(levels)
    press("Save")
    page.get_by_text("Saved.").wait_for()
    follow("Steps")
    page.get_by_label("More for step 1").click()
    press("Copy")
    page.get_by_text("after", exact=True).wait_for()
    follow("Add decision trials")
    page.get_by_label("Table of cases").set_input_files(cases())
    page.get_by_label("Trials for each person").fill("16")
    page.get_by_label("Decide alone first").check()
    press("Save")
    page.wait_for_function("() => document.activeElement.ariaLabel === 'Decision trials, step 3'")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_function("() => document.activeElement.ariaLabel === 'Move step 2 up'")
    page.get_by_label("Arm", exact=True).select_option(label="low, why")
    page.get_by_label("Page", exact=True).select_option(index=1)
    preview.get_by_text("Because of their income.").wait_for()
    assert page.locator(".cm-figure strong").first.inner_text() == "4 arms"
    assert Axe().run(page, options={"iframes": False}).violations_count == 0
    follow("Overview")
    press("Open the study")

    phone = browser.new_page(viewport={"width": 320, "height": 640})
    phone.goto(page.get_by_label("Link for participants").input_value())
    phone.get_by_role("button", name="I agree").click()
    for _ in range(1 + 16 * 2 + 1):
        phone.wait_for_load_state()
        assert phone.evaluate("document.documentElement.scrollWidth") == 320
        for place, question in enumerate(phone.locator("fieldset").all()):
            question.locator("[type=radio]").nth(place % 3).check()
        with phone.expect_navigation():
            phone.locator("form button").last.click()
    assert Study.objects.get().responses.get().status == "complete"

    follow("Downloads")
    with page.expect_download() as download:
        page.locator("[formaction$='trials.csv'], [href$='trials.csv']").click()
    trials = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert len({row["case"] for row in trials}) == len(trials) == 16
    assert {(row["first"], row["final"]) for row in trials} == {("Approve", "Approve")}
    assert errors == []
