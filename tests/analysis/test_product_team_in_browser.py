"""A product team's whole path: the short form in their own page, two releases, and what to fix."""

import io
import re
from statistics import fmean

import pypdf
import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from analysis.runs import runs
from surveys.models import SystemVersion
from surveys.studies import lifecycle, templates
from tests.embedding import product  # noqa: F401
from tests.factories import edit_study

pytestmark = pytest.mark.django_db(transaction=True)

WEAK = "I received the explanations in a timely and efficient manner."
COMPLAINT = "The reasons take half a minute to load."


def rate(product, study, version, person, point):  # noqa: F811
    """A simulated user, who finds the explanations slow if asked. Returns the mean of their four answers."""
    product.visit(study, id=f"{version}-{person}", version=version).open().agree()
    asked = product.panel.evaluate("[...new Set([...document.querySelectorAll('[type=radio]')].map((e) => e.name))]")
    assert len(asked) == 4
    slow = "xeq_10" in asked
    product.answer(point, xeq_10=1, comment=COMPLAINT if slow else "I like the examples a lot.")
    return (3 * point + (1 if slow else point)) / 4


def test_the_first_screen_and_the_pdf_name_the_weak_item_in_its_users_words(product, team, owner, client, live_server):  # noqa: F811
    study = templates.create_from("xeq-short", team, "test")
    edit_study(study, system={"name": "Loans", "version": "2.0"}, panel_origins=[product.origin], minutes=None)
    SystemVersion.objects.create(system=study.system_version.system, name="1.0")
    lifecycle.open_study(study, "test")
    before = [rate(product, study, "1.0", person, 1 + person % 2) for person in range(3)]
    after = [rate(product, study, "2.0", person, 4 + person % 2) for person in range(15)]
    runs.up_to_date(study)

    client.force_login(owner)
    page = product.new_browser(viewport={"width": 1280, "height": 800}, base_url=live_server.url).page
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.goto(reverse("admin:results", args=[study.pk]))
    sentence = re.compile(rf"Version 2.0 scores {fmean(after):.2f} out of 5, .* and is clearly better than 1.0.")
    expect(page.locator(".report-headline")).to_have_text(sentence)
    first = page.locator(".report-fixes > li").first
    for words in (WEAK, COMPLAINT):
        expect(first.get_by_text(words)).to_be_in_viewport(ratio=1)
    assert not Axe().run(page).response["violations"]

    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="The report as PDF").click()
    page_one = " ".join(pypdf.PdfReader(io.BytesIO(download.value.path().read_bytes())).pages[0].extract_text().split())
    assert sentence.search(page_one) and page_one.index(WEAK) < page_one.index(COMPLAINT)
    assert "not from the scale's authors" in page_one

    page.keyboard.press("Escape")
    page.get_by_role("form", name="Filter").locator("summary", has_text="Version").click()
    page.get_by_label("1.0", exact=True).check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".report-headline")).to_contain_text(f"From only 3 people, the score is {fmean(before):.2f}")
    assert page.url.endswith("/results/?is.system_version=1.0") and not product.errors
