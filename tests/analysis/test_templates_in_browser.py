"""Each template, from its link to its report."""

from datetime import timedelta

import pytest
from django.db.models import F

from analysis.reports.formats.html import to_html
from analysis.runs import runs
from analysis.scale_building import work
from surveys.studies import lifecycle, templates


@pytest.fixture
def enter(browser, live_server, team):
    def enter(name):
        study = templates.create_from(name, team, "test")
        lifecycle.open_study(study, "test")
        page = browser.new_context(viewport={"width": 320, "height": 640}).new_page()
        page.set_default_timeout(20_000)
        page.goto(f"{live_server.url}/s/{name}/")
        press(page, "I agree to take part")
        # As if they had read everything.
        study.responses.update(started_at=F("started_at") - timedelta(minutes=study.revision.flow.minutes))
        return study, page

    return enter


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def tick(page, answers):
    script = "all => all.forEach(([name, value]) => document.querySelector(`[name=${name}][value='${value}']`).click())"
    page.evaluate(script, list(answers.items()))


def finish(page, study):
    press(page, "Finish")
    assert page.locator("h1").inner_text() == "Thank you"
    assert study.responses.get().included


def report(study, name):
    run = runs.up_to_date(study)
    return run.results["instruments"][name]["scores"], to_html(run.document).decode()


# Learning, Utility and Fulfilment get 4s. Engagement, which is items 1, 10 and 15, gets 2s.
XEQ = {f"xeq_{number}": 2 if number in (1, 10, 15) else 4 for number in range(1, 19)}


def test_xeq_quick(enter):
    study, page = enter("xeq-quick")
    page.get_by_label("Staff").check()
    press(page, "Continue")
    press(page, "Continue")
    tick(page, XEQ)
    finish(page, study)
    scores, html = report(study, "xeq")
    assert scores["overall"]["mean"] == pytest.approx(3.5)
    assert "3.50" in html
    assert study.responses.get().group.name == "Staff"


def test_xeq_pilot(enter, settings):
    settings.MAIL_IS_SET_UP = True
    study, page = enter("xeq-pilot")
    page.get_by_label("Welfare applicant").check()
    press(page, "Continue")
    page.fill("[name=applicant_age]", "42")
    page.fill("[name=household_size]", "3")
    page.get_by_label("Social housing").check()
    page.get_by_label("Part-time").check()
    press(page, "Continue")
    assert "Your explanation needs" in page.inner_text("main")
    press(page, "Continue")
    assert "AssistHub" in page.inner_text("main")
    assert "AssistHub-" not in page.content()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    press(page, "Continue")
    tick(page, XEQ)
    finish(page, study)
    assert page.locator("[name=email]").count() == 1
    scores, html = report(study, "xeq")
    assert scores["overall"]["mean"] == pytest.approx(3.5)
    assert study.responses.get().condition.name in html


def test_xeq_expert_review(enter):
    study, page = enter("xeq-expert-review")
    press(page, "Continue")
    assert page.locator("main h2").all_inner_texts() == ["CourseAssist", "AssistHub", "RadioAssist"]
    press(page, "Continue")
    tick(page, {f"bank_{n}_{part}": 5 if n <= 24 else 2 for n in range(1, 33) for part in ("relevance", "clarity")})
    page.fill("[name=bank_3_suggestion]", "The explanations agreed with each other.")
    finish(page, study)
    assert "0.7500" in to_html(work.review_up_to_date(study).document).decode()


def test_sse_search(enter):
    study, page = enter("sse-search")
    press(page, "Continue")
    assert page.get_by_role("alert").count() == 1
    task = page.frame_locator("iframe")
    task.get_by_role("searchbox").fill("island ferry")
    task.get_by_role("searchbox").press("Enter")
    task.get_by_role("button", name="Islanders face a winter").click()
    task.get_by_text("Silt has made the channel").wait_for()
    page.get_by_role("textbox").fill("Silt")
    press(page, "Continue")
    sse = study.revision.flow.instruments["sse"]
    tick(page, dict.fromkeys(sse.item_ids, 7))
    page.get_by_role("group", name="I swim across").get_by_label("Strongly Disagree").check()
    page.get_by_role("group", name="are cool").get_by_label("Strongly Agree").check()
    press(page, "Continue")
    tick(page, dict.fromkeys(study.revision.flow.instruments["rtlx-survey"].item_ids, 2) | {"tlx_performance": 18})
    finish(page, study)
    scores, html = report(study, "sse")
    assert scores["overall"]["mean"] == pytest.approx(0.379880, abs=1e-6)
    assert report(study, "rtlx-survey")[0]["overall"]["mean"] == pytest.approx(2)
    assert "documents viewed" in html.lower()
