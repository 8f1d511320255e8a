"""The panel in Chromium, on another site."""

from unittest.mock import Mock

from axe_playwright_python.sync_playwright import Axe
from django.db import OperationalError
from playwright.sync_api import expect

from surveys.fieldwork import sittings
from surveys.models import Response
from tests.embedding import Product, Site, product  # noqa: F401
from tests.factories import make_study

IN_PRODUCT = {
    "conditions": [],
    "questionnaires": [{"instrument": "xeq", "sample": 1}],
    "system": {"name": "Assistant", "version": "1.0"},
    "context": {"plan": ["free", "pro"]},
}
TAKES_COOKIES = "() => { document.cookie = 'a=b; SameSite=None; Secure'; return !!document.cookie }"


def test_someone_answers_in_the_panel_without_cookies_and_only_on_a_listed_site(product, monkeypatch):  # noqa: F811
    study, page = make_study(**IN_PRODUCT, panel_origins=[product.origin]), product.page
    product.visit(study, context={"plan": "pro"})  # The snippet's placeholder for the id is left in.
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name="Give feedback")).to_be_visible()
    assert not product.panel.evaluate(TAKES_COOKIES)
    assert not Response.objects.exists()
    expect(product.panel.locator("h1")).to_be_focused()
    with product.panel.expect_navigation():
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    expect(product.panel.locator("h1")).to_be_focused()
    assert not Axe().run(page).violations_count

    product.panel.get_by_role("radio").first.check()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Give feedback")).to_be_focused()
    expect(product.open().panel.get_by_role("radio").first).to_be_checked()

    product.visit(study, context={"plan": "pro"}).open()  # A new page resumes, with no id and no cookie.
    expect(product.panel.locator("h1")).to_have_text("Your views")
    with monkeypatch.context() as outage:
        outage.setattr(sittings, "find", Mock(side_effect=OperationalError))
        product.answer(4)
    product.press("Try again")
    expect(product.panel.locator("h1")).to_have_text("Thank you")
    response = Response.objects.get()
    assert (response.status, response.context, response.system_version.name) == ("complete", {"plan": "pro"}, "1.0")
    assert (set(response.answers.values()), response.participant.platform_id) == ({4}, "")
    page.get_by_role("button", name="Close").click()
    assert (product.heard, product.errors) == (["finished", "closed"], [])
    page.goto(study.link)
    assert page.evaluate(TAKES_COOKIES), "Outside a panel the same cookie is taken."

    with Site(product.site.policy.split()[-1]) as unlisted:
        stranger = Product(unlisted, product.browser).visit(study)
        with stranger.page.expect_console_message(lambda message: "frame-ancestors" in message.text):
            stranger.open()


def test_it_opens_unasked_only_for_someone_who_can_answer(product):  # noqa: F811
    study = make_study(**IN_PRODUCT, panel_origins=[product.origin])
    product.visit(study, id="ann", open="").agree().answer(4)
    product.visit(study, id="ann", open="")
    expect(product.panel.locator("h1")).to_have_text("Thank you")
    assert not product.page.get_by_role("dialog").is_visible() and product.heard == []
    product.visit(study, id="bob", open="").page.get_by_role("button", name="Close").click()
    assert product.visit(study, id="bob", open="").page.locator("iframe").count() == 0
    product.page.evaluate("Clarimeter.open({version: '2.0', context: {plan: 'free'}})")
    product.agree()
    latest = Response.objects.latest("pk")
    assert (latest.participant.platform_id, latest.context, latest.unlisted) == (
        "bob",
        {"plan": "free"},
        {"version": "2.0"},
    )
