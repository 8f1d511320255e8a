"""Who gets what on every route, and what becomes of hostile text there.

The team's owner crawls the admin, which shows that the addresses and forms are real. Then others try them all.
"""

import csv
import io
import re
import zipfile
from contextlib import contextmanager
from functools import cache
from itertools import product
from unittest import mock
from urllib.parse import urljoin

import openpyxl
import pytest
from bs4 import BeautifulSoup, SoupStrainer
from django.apps import apps
from django.db import connection, transaction
from pypdf import PdfReader

from surveys.admin import posting
from surveys.admin.site import site
from surveys.models import AuditEntry, Role, Team
from surveys.refusal import Refusal
from tests.factories import make_member, make_team
from tests.publishing import preview, publish
from tests.researcher import form_values
from tests.worker import do_jobs
from tests.world import PERSONAL, TEAMS_OWN, Request, World, content_of, crawl, hostile, routes, signed_in

OPERATORS = {"admin/operator/", "admin/benchmark/", "admin/benchmark/entries.csv"}
DJANGOS_OWN = {
    *("admin/login/", "admin/autocomplete/", "admin/password_change/", "admin/password_change/done/"),
    *("admin/jsi18n/", "admin/(?P<url>.*)$"),
}


@pytest.fixture(scope="module")
def tour(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        world = World()
        study = f"/admin/studies/{world.study.pk}"
        unlinked = [f"{study}/retest/2/links.csv", f"/admin/search/?s={TEAMS_OWN[:4]}", f"{study}/planning/"]
        unlinked += ["/admin/deletions/", f"{study}/participants/purge/progress/"]
        for each in (world.earlier, world.study):
            publish(each)
        signed_in(world.viewer).get(f"/admin/systems/{world.team.systems.get().pk}/")
        do_jobs()
        unlinked.append(f"{study}/share/reports/{preview(world.study).pk}/")
        pages, posts = crawl(signed_in(world.owner), *unlinked)
        yield world, pages, posts
        transaction.set_rollback(True)


@cache
def text_of(content_type, content):
    if "pdf" in content_type:
        return "".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return "".join(archive.read(name).decode(errors="replace") for name in archive.namelist())
    return content.decode(errors="replace")


@cache
def queries_for(team):
    notes = ("AuditEntry", "Trend")
    models = [model for model in apps.get_models() if hasattr(model, "team_path") and model.__name__ not in notes]
    rows = {model: model._base_manager.filter(**{model.team_path: team.pk}).order_by("pk") for model in models}
    return {model: own.query.sql_with_params() for model, own in rows.items()}


def stored_for(team):
    """Every row of every model that belongs to the team, but for the notes that a reader leaves."""
    with connection.cursor() as cursor:
        return {model: cursor.execute(*query).fetchall() for model, query in queries_for(team).items()}


def test_the_tour_covers_every_admin_route(tour):
    _, pages, posts = tour
    covered = {request.route for request in [*map(Request, pages), *posts]}
    assert {route for route in routes() if route.startswith("admin/")} - covered == OPERATORS | DJANGOS_OWN
    assert not site._registry, "A model admin has no team scope. Use site_page or study_page."


@pytest.mark.django_db
@pytest.mark.parametrize("who", ["stranger", "operator of another team", "viewer who owns another team"])
def test_an_outsider_gets_nothing_and_a_viewer_changes_nothing(tour, who):
    world, pages, posts = tour
    user = {"stranger": None, "viewer who owns another team": world.viewer}.get(who, make_member(make_team("Other")))
    if who.startswith("viewer"):
        make_team("Theirs").memberships.create(user=user, role=Role.OWNER)
    elif user:
        type(user).objects.filter(pk=user.pk).update(is_superuser=True, is_staff=True)
    secrets = [PERSONAL, world.study.pilot_key, world.study.kiosk_key, world.link.key, world.invitation.key]
    secrets += [] if user == world.viewer else [TEAMS_OWN]
    everything = "".join(text_of(*page) for page in pages.values()).lower()
    assert all(secret.lower() in everything for secret in secrets), "Each must be there to be leaked."

    client, before = signed_in(user), stored_for(world.team)
    requests = [*map(Request, [*pages, *(f"/{route}" for route in OPERATORS)]), *posts]
    for request in requests + [Request(address, {"action": "close"}) for address in pages]:
        # Leaving the team is a viewer's right, and signing out would end the test early.
        if "logout" in request.address or (user == world.viewer and "leave" in str(request.posted)):
            continue
        response = request.send(client)
        assert response.status_code < 500, request
        # A refused form may show the sender their own words again.
        seen = text_of(response.get("Content-Type", ""), content_of(response)).lower()
        sent = str(request).lower()
        assert not [secret for secret in secrets if secret.lower() in seen and secret.lower() not in sent], request
    assert stored_for(world.team) == before


@pytest.mark.django_db
def test_a_share_link_shows_no_person(tour):
    world, *_ = tour
    page = signed_in(None).get(world.link.address).text
    assert TEAMS_OWN in page and PERSONAL.lower() not in page.lower()
    assert not BeautifulSoup(page, "html.parser").select("inj")


def spreadsheet_cells(name, content):
    if name.endswith("csv"):
        return [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
    cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(content)) for row in sheet for cell in row]
    return [cell.value for cell in cells if cell.data_type == "f"]


def test_hostile_text_stays_text_in_every_output(tour):
    world, pages, _ = tour
    outputs = [(address, kind.split(";")[0], content) for address, (kind, content) in pages.items()]
    outputs += [("participant", "text/html", page.encode()) for page in world.participant.seen]
    for _, kind, content in list(outputs):
        if kind == "application/zip":
            archive = zipfile.ZipFile(io.BytesIO(content))
            outputs += [(name, name.rpartition(".")[2], archive.read(name)) for name in archive.namelist()]
    checked = set()
    for address, kind, content in outputs:
        if kind.endswith(("html", "svg+xml")):
            assert b"<inj" not in content, address
        elif kind.endswith(("csv", "sheet")):
            assert not [cell for cell in spreadsheet_cells(kind, content) if cell.startswith("=")], address
        elif kind.endswith("pdf"):
            assert "#panic()" in text_of(kind, content), address
        elif kind == "R":
            assert TEAMS_OWN.encode() not in content
        checked.add(kind.rpartition("/")[2].rpartition(".")[2])
    assert checked >= {"html", "svg+xml", "png", "csv", "sheet", "pdf", "R", "json", "yaml"}
    home = BeautifulSoup(pages["/admin/"][1], "html.parser")
    assert hostile("title") in home.text


@pytest.fixture(scope="module")
def drawn_forms(tour):
    """One of each kind of form that the crawl met: its page's address, and its tag."""
    found = {}
    for address, (kind, content) in tour[1].items():
        if "html" in kind and b'class="cm-page"' in content:
            for form in forms_in(content):
                found.setdefault((Request(address).route, purpose(form)), (address, form))
    return list(found.values())


def forms_in(page):
    forms = BeautifulSoup(page, "html.parser", parse_only=SoupStrainer("form", method="post")).select("form")
    return [form for form in forms if "logout" not in form.get("action", "")]


def purpose(form):
    return tuple(button.text for button in form.select("button")), tuple(form_values(form))[:4]


def typed_into(address, form, word):
    """The form's post by its first button, with a word added to its first text. Also that text's name, if any."""
    texts = form.select("textarea[name], input[name]:not([type]), input[name][type=text]")
    values = form_values(form)
    name = next((text["name"] for text in texts if text["name"] in values), None)
    button = form.select_one("button:not([type=button], [disabled])") or {}
    values |= {button["name"]: button.get("value", "")} if button.get("name") else {}
    values |= {name: values[name][0][:60] + word} if name else {}
    return Request(urljoin(address, button.get("formaction") or form.get("action", "")), values), name


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def test_every_destructive_button_asks_first(drawn_forms):
    asked = 0
    for address, form in drawn_forms:
        for button in form.select("button"):
            if "cm-danger" in button.get("class", ()) or re.match("Delete|Remove|Revoke|Withdraw", button.text):
                assert button.get("data-confirm") or form.select("[name=confirm], [name=slug]"), (address, button.text)
                asked += 1
    assert asked >= 10


@pytest.mark.django_db
def test_every_form_keeps_what_was_typed_when_it_cannot_be_saved(tour, drawn_forms, monkeypatch):
    world, *_ = tour
    owner, others = signed_in(world.owner), {"session has ended": signed_in(None), "role": signed_in(world.viewer)}
    before, tried = stored_for(world.team), 0
    monkeypatch.setattr(posting, "_post", mock.Mock(side_effect=Refusal("Not today.")))
    posts = [post for address, form in drawn_forms for post, name in [typed_into(address, form, "Typed")] if name]
    for post in posts:
        page = post.send(owner).text
        assert "Not today." in page and "Typed" in page, post.address
    monkeypatch.undo()
    for post, (cause, client) in product(posts, others.items()):
        if post.address != "/admin/teams/" or cause != "role":  # Anyone signed in may start a team.
            page = post.send(client).text
            assert cause in page.replace("are a researcher", "role") and "Typed" in page, post.address
            tried += 1
    assert tried >= 30 and stored_for(world.team) == before


@pytest.mark.django_db
def test_every_form_acts_once_and_none_overwrites_newer_work(tour, drawn_forms):
    world, *_ = tour
    client, acted, outdated = signed_in(world.owner), 0, 0

    def state():
        return stored_for(world.team), Team.objects.count(), AuditEntry.objects.count()

    for address, form in drawn_forms:
        (post, name), (late, _) = typed_into(address, form, "First"), typed_into(address, form, "Second")
        with undone():
            if post.send(client).status_code != 302:
                continue
            once = state()
            post.send(client)
            assert state() == once, address
            acted += 1
            shown = forms_in(client.get(address).content) if name else ()
            if any("First" in str(form_values(each).get(name)) for each in shown if purpose(each) == purpose(form)):
                assert "Second" in late.send(client).text and state()[0] == once[0], address
                outdated += 1
    assert acted >= 20 and outdated >= 5, (acted, outdated)
