import statistics
import subprocess
import sys
from datetime import timedelta

import pytest
import time_machine
from bs4 import BeautifulSoup
from django.urls import reverse
from django.utils import timezone
from scipy import stats

from analysis.models import Run, ShareLink
from analysis.runs import links, runs
from surveys import jobs
from surveys.fieldwork.exclusions import override
from surveys.jobs import running
from surveys.models import Role
from tests.factories import add_responses, make_member, make_study, make_team
from tests.publishing import publish

DIMENSIONS = {"Learning": (2, 4, 7, 8), "Utility": (3, 9, 11, 12, 14, 17), "Fulfilment": (5, 6, 13, 16, 18)}
DIMENSIONS["Engagement"] = (1, 10, 15)
HOSTILE = '<script>alert("x")</script>'


def page(client, name, *args):
    response = client.get(reverse(f"admin:{name}", args=args))
    assert response.status_code == 200
    return BeautifulSoup(response.content, "html.parser")


def table(soup, title):
    rows = soup.find(attrs={"aria-label": title}).select("tbody tr")
    return [[cell.text for cell in row.select("th, td")] for row in rows]


def cells(responses):
    """n, mean, interval and SD of the system score, with Utility counted twice."""
    means = [
        [statistics.mean(each.answers[f"xeq_{n}"] for n in ns) for ns in DIMENSIONS.values()] for each in responses
    ]
    scores = [(sum(row) + row[1]) / 5 for row in means]
    low, high = stats.ttest_1samp(scores, 0).confidence_interval()
    figures = statistics.mean(scores), statistics.stdev(scores)
    return [str(len(scores)), f"{figures[0]:.2f}", f"{low:.2f} to {high:.2f}", f"{figures[1]:.2f}"]


@pytest.mark.usefixtures("undrawn")
def test_the_dashboard_shows_figures_worked_out_apart(team, owner_client):
    study = make_study(team, groups=["Sales", "Customers"], analysis={"factor_weights": {"Utility": 2}})
    left_out, *a = add_responses(study, 9, condition="Praised", group="Sales", level=0.8)
    b = add_responses(study, 7, condition="Blamed", group="Sales", level=0.3, seed=1)
    c = add_responses(study, 6, condition="Blamed", group="Customers", seed=2)
    override(left_out, "exclude", "A colleague.", "test")
    runs.summary_up_to_date(study)

    soup = page(owner_client, "results", study.pk)
    assert table(soup, "Score by condition") == [["Blamed", *cells(b + c)], ["Praised", *cells(a)]]
    assert table(soup, "Score by stakeholder group") == [["Customers", *cells(c)], ["Sales", *cells(a + b)]]
    both = [row[2:] for row in table(soup, "Scores with and without the exclusions")]
    assert both == [cells(a + b + c), cells([left_out, *a, *b, *c])]
    answers = [each.answers["xeq_1"] for each in a + b + c]
    assert table(soup, "Answers to each item, in people")[0][1:] == [str(answers.count(n)) for n in range(1, 6)]


@pytest.mark.usefixtures("undrawn")
def test_an_open_page_is_told_only_of_changes(study, owner_client):
    assert (
        "being prepared"
        in page(owner_client, "validation", study.pk).text + page(owner_client, "results", study.pk).text
    )
    runs.up_to_date(study)
    status = page(owner_client, "validation", study.pk).find(id="results-status")
    address = reverse("admin:validation", args=[study.pk]) + f"?shown={status['data-shown']}"
    assert "Up to date" in status.text
    assert owner_client.get(address).status_code == 204
    add_responses(study, 1)
    assert b"The study has changed since" in owner_client.get(address).content

    owner_client.post(reverse("admin:request_run", args=[study.pk]))
    next(running.in_turn(kind="validation")).report("Group comparison", 40)
    assert page(owner_client, "validation", study.pk).find("progress")["value"] == "40"


def save(client, study, **changes):
    """The groups to compare are chosen on Results, and all else on Validation."""
    comparing = any(name.startswith(("compare", "groups")) for name in changes)
    tab, name = ("results", "comparison") if comparing else ("validation", "form")
    form = client.get(reverse(f"admin:{tab}", args=[study.pk])).context[name]
    data = {field.name: field.value() for field in form if field.value() not in (None, False)} | changes
    response = client.post(reverse(f"admin:{tab}", args=[study.pk]), data)
    study.refresh_from_db()
    return response.context[name].errors if response.status_code == 200 else study.document.get("analysis", {})


def test_settings_are_saved_from_real_choices(team, owner_client):
    study = make_study(team, groups=["Sales", "Customers", "Auditors"])
    assert save(owner_client, study) == {}
    chosen = {"compare": "stakeholder_group", "groups-2": ["Sales", "Auditors"], "turned": "on"}
    expected = {"compare": "stakeholder_group", "contrast": ["Auditors", "Sales"], "factor_weights": {"Utility": 2}}
    save(owner_client, study, **{"factor_weights-Utility": 2})
    assert save(owner_client, study, **chosen) == expected
    assert save(owner_client, study, precision=0.1) == expected | {"precision": 0.1}
    assert jobs.state_of("validation", study).urgent
    assert study.audit_entries.first().what == "Changed the analysis settings: Precision wanted."


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"model": "F =~ xeq_1 + xeq_2 + xeq_99"}, "xeq_99"),
        ({"groups-0": ["positive"]}, "at least two groups"),
        ({"compare": "shoe_size"}, "valid choice"),
        ({"precision": 0}, "must be above 0"),
        ({f"factor_weights-{name}": 0 for name in DIMENSIONS}, "weight above 0"),
    ],
)
def test_unusable_settings_are_explained_and_not_saved(study, owner_client, changes, complaint):
    assert complaint in str(save(owner_client, study, **changes))
    assert study.document.get("analysis", {}) == {}


@pytest.mark.usefixtures("undrawn")
def test_a_viewer_gets_the_published_report_and_an_outsider_nothing(team, client):
    study, viewer = make_study(team, groups=["Sales", "Regulators"]), make_member(team, Role.VIEWER)
    add_responses(study, 8, condition="Praised", group="Sales")
    add_responses(study, 1, condition="Praised", group="Regulators")
    publish(study)
    link = links.share(study, "Board", 1, "test")
    client.force_login(viewer)
    for name in ("results", "validation"):
        soup = page(client, name, study.pk)
        assert soup.select(".report-section")
        assert "Regulators" not in str(soup)
    open_to_viewers = [("results",), ("validation",), ("results_chart", "scores-groups.svg")]
    closed = [
        ("run", 1),
        ("run_chart", 1, "scores-groups.svg"),
        ("share",),
        ("revoke_link", link.pk),
        ("request_run",),
    ]
    for user, hidden in ((viewer, closed), (make_member(make_team("Rival")), open_to_viewers + closed)):
        client.force_login(user)
        for name, *args in open_to_viewers + closed:
            address = reverse(f"admin:{name}", args=[study.pk, *args])
            assert client.post(address, {"pinned": "yes"}).status_code == 404
            assert client.get(address).status_code == (404 if (name, *args) in hidden else 200)
    assert not Run.objects.get().pinned


def test_a_share_link_is_private_strict_and_has_charts_until_it_ends(team, owner_client):
    study = make_study(team, title=HOSTILE, groups=[HOSTILE, "Sales"])
    for group in (HOSTILE, "Sales"):
        add_responses(study, 6, condition="Praised", group=group)
    owner_client.post(reverse("admin:share", args=[study.pk]), {"label": "Board", "days": 7})
    link, stranger = ShareLink.objects.get(), type(owner_client)()
    assert b"No report is published" in stranger.get(link.address).content
    publish(study)

    response = stranger.get(link.address)
    soup = BeautifulSoup(response.content, "html.parser")
    assert (soup.h1.text, soup.select("script, style, [style]"), response.cookies) == (HOSTILE, [], {})
    assert "default-src 'none'" in response["Content-Security-Policy"]
    assert (response["Referrer-Policy"], response["X-Robots-Tag"][:7]) == ("no-referrer", "noindex")
    assert "no-store" in response["Cache-Control"]
    svg, png = (anchor["href"] for anchor in soup.select(".report-downloads a")[:2])
    assert stranger.get(svg).content.startswith(b"<svg")
    assert stranger.get(png).content.startswith(b"\x89PNG")
    assert stranger.get(f"{link.address}charts/none.svg").status_code == 404

    with time_machine.travel(timezone.now() + timedelta(days=7)):
        assert stranger.get(link.address).status_code == 404
    owner_client.post(reverse("admin:revoke_link", args=[study.pk, link.pk]))
    assert [stranger.get(address).status_code for address in (link.address, svg)] == [404, 404]
    assert [entry.what.split()[0] for entry in study.audit_entries.all()[:2]] == ["Revoked", "Published"]


def test_the_web_side_loads_no_scientific_library():
    code = (
        "import sys, django; django.setup(); import config.urls;"
        "print({'numpy', 'pandas', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
