import csv
import io
import json
import re
from statistics import fmean

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils.html import strip_tags

from analysis.models import Download, Summary
from analysis.runs import runs
from surveys.models import Block, Role
from tests.analysis.experiments import add_people, make_experiment
from tests.analysis.product import COMPLAINTS, add_release, make_product_study
from tests.factories import make_member
from tests.publishing import publish
from tests.worker import do_jobs

DIMENSIONS = [(1, 10, 15), (2, 4, 7, 8), (3, 9, 11, 12, 14, 17), (5, 6, 13, 16, 18)]


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    monkeypatch.setattr("analysis.reports.outline.to_svg", lambda *_: "<svg></svg>")


@pytest.fixture
def study(team):
    study = make_product_study(team)
    study.old = add_release(study, "1.0", 40, level=3.2, weak="xeq_10")
    study.new = add_release(study, "2.0", 40, level=3.7, weak="xeq_17", plan="pro", day=9)
    runs.summary_up_to_date(study)
    return study


def score(responses):
    """XEQ's system score, as its paper defines it."""
    return fmean(fmean(each.answers[f"xeq_{n}"] for each in responses for n in items) for items in DIMENSIONS)


def results(client, study, query=""):
    return client.get(f"{reverse('admin:results', args=[study.pk])}?{query}").text


def headline(page):
    return re.search(r'class="report-headline">(.*?)</p>', page)[1]


def first_fix(page):
    return strip_tags(re.search(r'class="report-fixes">\s*<li>(.*?)</li>', page, re.S)[1])


def test_the_first_screen_is_about_the_latest_release(owner_client, study):
    page = results(owner_client, study)
    assert headline(page).startswith(f"Version 2.0 scores {score(study.new):.2f} out of 5, ")
    assert headline(page).endswith("and is clearly better than 1.0.")
    agree = fmean(answer > 3 for each in study.new for key, answer in each.answers.items() if key.startswith("xeq"))
    assert re.search(rf"Agree</dt><dd[^>]*>{agree:.0%}<", page)
    fix, disagree = first_fix(page), fmean(each.answers["xeq_17"] < 3 for each in study.new)
    assert "sufficiently detailed" in fix and COMPLAINTS["xeq_17"] in fix and f"{disagree:.0%} disagree" in fix
    assert COMPLAINTS["xeq_10"] not in page and "pool all the versions" in page
    assert "Clearly worse on “The information presented during the experience was sufficiently detailed”" in page
    home = strip_tags(owner_client.get("/admin/").text)
    assert f"{score(study.new):.2f} Score of 2.0" in home
    assert f"Change since 1.0: {score(study.new) - score(study.old):+.2f}. Clearly better." in home


def test_a_filter_gives_the_figures_and_words_of_its_people_alone(owner_client, study):
    stored = Summary.objects.get().document_data
    page = results(owner_client, study, "is.context_plan=free")
    assert headline(page).startswith(f"The score is {score(study.old):.2f} out of 5")
    assert "timely and efficient" in first_fix(page) and COMPLAINTS["xeq_10"] in first_fix(page)
    assert COMPLAINTS["xeq_17"] not in page and "40 people answered" in page and "Started" not in page

    quoting = [each for each in study.new if each.answers["feature"] == "Quotes"]
    page = results(owner_client, study, "is.feature=Quotes&from.finished_at=2026-12-09")
    assert f"{score(quoting):.2f} out of 5" in headline(page)
    assert Summary.objects.get().document_data == stored


def test_a_filter_that_does_not_fit_or_keeps_nobody_shows_no_figures(owner_client, study):
    page = results(owner_client, study, "is.stakeholder_group=Renamed")
    assert "which “Group” does not have" in page and "out of 5" not in page
    page = results(owner_client, study, "from.years=99")
    assert "No response matches this filter" in page and "out of 5" not in page


def test_a_viewer_cannot_filter(client, study):
    publish(study)
    client.force_login(make_member(study.team, Role.VIEWER))
    page = results(client, study, "is.context_plan=free")
    assert headline(page) == headline(results(client, study)) and "Version 2.0" in headline(page)
    assert "filter-menu" not in page and "Claims" not in page and COMPLAINTS["xeq_17"] not in page
    address = reverse("admin:study_download", args=[study.pk, "report.html"])
    reply = client.get(address, {"filter": "is.context_plan=free"}, follow=True)
    assert "Only researchers can filter" in reply.text and not Download.objects.exists()


def test_a_viewers_home_page_shows_the_published_score_and_not_the_live_one(client, study):
    publish(study)
    add_release(study, "2.0", 10, level=2, weak="xeq_17", day=10)
    runs.summary_up_to_date(study)
    client.force_login(make_member(study.team, Role.VIEWER))
    assert f"{score(study.new):.2f} Score of 2.0" in strip_tags(client.get("/admin/").text)
    assert study.publications.get().opened


def test_downloads_follow_the_filter_and_say_so(owner_client, study, tmp_path):
    def download(name):
        address = reverse("admin:study_download", args=[study.pk, name])
        assert f'{address}?filter=is.context_plan%3Dfree"' in results(owner_client, study, "is.context_plan=free")
        reply = owner_client.get(address, {"filter": "is.context_plan=free"})
        if reply.status_code == 302:
            do_jobs("download")
            reply = owner_client.get(f"{reply.url}file")
        assert "-filtered-" in reply["Content-Disposition"]
        return reply.getvalue().decode("utf-8-sig")

    rows = list(csv.DictReader(io.StringIO(download("data.csv"))))
    assert {row["participant"] for row in rows} == {each.participant.label for each in study.old}
    report = download("report.html")
    assert "not everyone. Plan: free." in report and f"{score(study.old):.2f} out of 5" in report
    assert COMPLAINTS["xeq_10"] in report and COMPLAINTS["xeq_17"] not in report

    call_command("export_study", study.slug, out=tmp_path / "r.json", filter="is.system_version=2.0")
    found = json.loads((tmp_path / "r.json").read_text())
    assert found["instruments"]["xeq"]["scores"]["overall"]["mean"] == pytest.approx(score(study.new))
    assert found["filter"] == "is.system_version=2.0" and not study.runs.exists()


def test_a_within_person_level_keeps_only_its_blocks(owner_client, team, tmp_path):
    study = make_experiment(team, primary="clear")
    add_people(study, 12)
    blocks = [each for each in Block.objects.all() if each.levels.get("style") == "why"]
    page = results(owner_client, study, "is.style=why")
    assert f"{fmean(answer for each in blocks for answer in each.answers.values()):.2f} out of 7" in headline(page)
    call_command("export_study", study.slug, out=tmp_path / "b.csv", rows="blocks", filter="is.style=why")
    rows = list(csv.DictReader((tmp_path / "b.csv").open(encoding="utf-8-sig")))
    assert [row["style"] for row in rows if row["style"]] == ["why"] * 12


def test_the_chosen_pair_and_its_direction_reach_the_results(owner_client, study):
    def mean(feature):
        return score([each for each in study.old + study.new if each.answers["feature"] == feature])

    chosen = {"compare": "feature", "groups-1": ["Quotes", "Search"], "turned": "on"}
    assert owner_client.post(reverse("admin:results", args=[study.pk]), chosen).status_code == 302
    runs.summary_up_to_date(study)
    page = " ".join(strip_tags(results(owner_client, study)).split())
    gap = f"{mean('Search') - mean('Quotes'):+.2f}".replace("-", "−")
    assert "Compare: Search minus Quotes" in page and f"Search − Quotes{gap}" in page
    assert "By answer to “Which feature did you use?”" in page and "By Which" not in page
    assert f"between Search ({mean('Search'):.2f}) and Quotes ({mean('Quotes'):.2f}): the gap is {gap}" in page


def test_unused_tabs_and_sidebar_entries_stand_under_more(owner_client, study):
    page = results(owner_client, study)
    tabs, more = re.search(r'<nav class="cm-tabs"(.*?)<details class="cm-more">(.*?)</nav>', page, re.S).groups()
    assert strip_tags(more).split() == ["MorePayImportLog"] and ">Comments<" in tabs
    collections, systems = (f'href="{reverse(name)}"' for name in ("admin:collections", "admin:systems"))
    assert systems in page and collections not in page and collections in owner_client.get("/admin/more/").text
