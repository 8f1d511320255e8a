import random
from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import reverse
from playwright.sync_api import expect

from analysis.runs import links, runs
from surveys.fieldwork.exclusions import override
from surveys.fieldwork.recording import Entry, record
from surveys.models import Role
from tests.factories import add_responses, make_member, make_study
from tests.publishing import publish
from tests.worker import do_jobs, do_one_job, skip_pauses

pytestmark = pytest.mark.django_db(transaction=True)
UTILITY = (3, 9, 11, 12, 14, 17)


@pytest.fixture
def visit(browser, live_server, client):
    def open_page(user, name, *args, **options):
        client.force_login(user)
        context = browser.new_context(base_url=live_server.url, **options)
        context.add_cookies([{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}])
        page = context.new_page()
        page.goto(reverse(f"admin:{name}", args=args))
        return page

    yield open_page
    for context in browser.contexts:
        context.close()


def release(team, version, shortfall):
    """Simulated: sales staff rate Utility lower by `shortfall`, and item 14 by twice that."""
    system = {"name": "Loan assistant", "version": version}
    study = make_study(team, conditions=[], groups=["Sales staff", "Customers"], system=system)
    chance, entries = random.Random(version), []
    for group, group_id in study.revision.flow.group_ids.items():
        gap = shortfall * (1 if group == "Sales staff" else 0.2)
        for _ in range(40):
            own = chance.gauss(3.9, 0.35)
            wishes = {n: chance.gauss(own - gap * ((n in UTILITY) + (n == 14)), 0.6) for n in range(1, 19)}
            entries.append(Entry({f"xeq_{n}": min(max(round(x), 1), 5) for n, x in wishes.items()}, group_id=group_id))
    record(study, entries, "api")
    publish(study)
    return study


def point(page, lead):
    return page.locator("#report-summary .report-points > div", has=page.get_by_text(lead, exact=True)).locator("dd")


def test_a_product_owner_finds_what_is_weak_and_then_that_it_improved(team, visit):
    product_owner = make_member(team, Role.VIEWER)
    first = release(team, "March", shortfall=1.2)
    page = visit(product_owner, "results", first.pk)
    expect(point(page, "By stakeholder group")).to_contain_text("clearly lower for Sales staff")
    assert point(page, "Dimensions").inner_text().startswith("Utility (")
    expect(point(page, "Dimensions")).to_contain_text("is clearly weaker")
    expect(page.locator(".report-fixes li").first).to_contain_text("complete the intended task")

    first.system_version.released_on -= timedelta(days=90)
    first.system_version.save()
    second = release(team, "June", shortfall=0)
    page.goto(reverse("shared_report", args=[links.share(second, "Board", 1, "test").key]))
    expect(point(page, "By stakeholder group")).to_contain_text("No clear difference")
    expect(page.locator(".report-headline")).to_contain_text("clearly better than March")
    expect(point(page, "Since March")).to_contain_text("Utility")
    page.get_by_role("heading", name="Scores", exact=True).click()
    assert not Axe().run(page).response["violations"]
    with page.expect_download() as download:
        page.get_by_role("link", name="as SVG").first.click()
    assert "Sales staff" in download.value.path().read_text()

    page.goto(reverse("admin:system", args=[second.system_version.system_id]))
    do_one_job("trend")
    page.reload()
    expect(page.locator(".report")).to_contain_text("from March to June")


def test_the_dashboard_updates_itself_and_keeps_the_readers_place(study, owner, visit):
    responses = add_responses(study, 12, condition="Praised")
    do_jobs("scoring")
    skip_pauses("summary")
    page = visit(owner, "results", study.pk, viewport={"width": 375, "height": 700})
    toggle = page.locator("#report-items summary").first
    toggle.click()
    toggle.evaluate("element => element.scrollIntoView()")
    top = toggle.bounding_box()["y"]

    add_responses(study, 3, condition="Blamed")
    override(responses[0], "exclude", "A colleague.", "test")  # These add several tables above the reader.
    runs.summary_up_to_date(study)
    expect(page.locator(".report-figure").last).to_have_text("14")
    expect(toggle).to_be_focused()
    expect(page.locator("#report-items table").first).to_be_visible()
    assert toggle.bounding_box()["y"] == pytest.approx(top, abs=2)
    assert not Axe().run(page, context=".cm-page").response["violations"]

    plain = visit(owner, "results", study.pk, java_script_enabled=False)
    assert plain.locator(".report").text_content() == page.locator(".report").text_content()
    expect(plain.locator("#results-status noscript a")).to_be_visible()
    expect(plain.locator(".report-figure").first).to_be_visible()


def test_only_the_chosen_divisions_groups_are_offered(team, owner, visit):
    study = make_study(team, groups=["Sales", "Customers", "Auditors"])
    page = visit(owner, "results", study.pk)
    page.locator("summary", has_text="Compare").click()
    form = page.locator("form.results-settings")
    expect(form.get_by_label("Auditors")).to_be_hidden()
    form.get_by_label("Compare by").select_option("Stakeholder group")
    form.get_by_label("Auditors").uncheck()
    form.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The results will follow")).to_be_visible()
    study.refresh_from_db()
    assert study.document["analysis"] == {"compare": "stakeholder_group", "contrast": ["Sales", "Customers"]}
