"""A team that has used every feature, with hostile text in every field, and a crawler that finds all its pages."""

import io
import random
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urldefrag, urljoin, urlsplit

from bs4 import BeautifulSoup, SoupStrainer
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve
from PIL import Image

from analysis.runs import links, work
from analysis.scale_building import work as development
from analysis.scale_building.deriving import DerivationSettings
from surveys.accounts import teams
from surveys.fieldwork import exclusions, reconciliation
from surveys.fieldwork.recording import Entry, record
from surveys.importing import batches
from surveys.importing.options import Options
from surveys.models import Response, Role
from surveys.stimuli import collections
from surveys.studies import lifecycle
from tests.factories import make_member, make_study, make_team, set_stimuli, simulated_answers
from tests.prolific import link
from tests.researcher import form_values
from tests.visitor import arrive, complete
from tests.worker import do_jobs

TEAMS_OWN, PERSONAL = "Teamsown", "Oneperson"
"""Every text of the team holds the first, and every text about one participant the second."""


def hostile(text, mark=TEAMS_OWN):
    """Would run as a formula, markup, a template, chart mathematics, Typst, SQL or R, if anything let it."""
    return f"={mark}{text}\"'><inj x=1>{{{{7}}}} $\\x$ #panic() %s);--"


def _scale():
    items = [{"id": hostile(f"i{n}"), "text": hostile(f"t{n}"), "factor": hostile(f"f{n % 2}")} for n in range(8)]
    about = {key: hostile(key) for key in ("name", "title", "citation", "licence", "note", "instructions")}
    return about | {"scale": {n: hostile(n) for n in range(1, 6)}, "items": items}


def _study(team, version):
    questions = [
        {"id": "remarks", "text": hostile("remarks"), "kind": "text", "optional": True},
        {"id": hostile("q"), "text": hostile("question"), "options": [hostile("a"), hostile("b")]},
    ]
    study = make_study(
        team,
        **{key: hostile(key) for key in ("title", "consent", "terminology", "debrief")},
        system={"name": hostile("system"), "version": hostile(version)},
        groups=[hostile("g1"), hostile("g2")],
        conditions=[
            {"name": hostile(side), "polarity": side, "domain": hostile("domain"), "stimulus": {"text": hostile("s")}}
            for side in ("positive", "negative")
        ],
        questionnaires=[{"instrument": _scale(), "order": "random", "questions": questions}],
        recruitment={"platform": "prolific", "codes": {"complete": f"{PERSONAL}Code"}},
        retest={"waves": 2},
    )
    chance, flow = random.Random(version), study.revision.flow
    [instrument], groups, conditions = flow.instruments.values(), list(flow.group_by_id), list(flow.condition_by_id)
    entries = [
        Entry(
            simulated_answers(instrument, chance) | {"remarks": hostile("remark", PERSONAL)},
            participant=hostile(n, PERSONAL),
            group_id=groups[n % 2],
            condition_id=conditions[n // 2 % 2],
        )
        for n in range(120)
    ]
    record(study, entries, Response.Source.API)
    return study


class World:
    def __init__(self):
        self.team = make_team(hostile("team"))
        self.owner, self.viewer = make_member(self.team), make_member(self.team, Role.VIEWER)
        self.earlier, self.study = _study(self.team, "v1"), _study(self.team, "v2")
        self.invitation = teams.invite(self.team, "", Role.RESEARCHER, self.owner)
        self._field_work(self.study)
        self.review = make_study(self.team, conditions=[], questionnaires=[{"instrument": _scale(), "review": True}])
        for _ in range(3):
            complete(self.review, **{hostile("i1") + "_suggestion": hostile("suggestion", PERSONAL)})
        files = [ContentFile(text.encode()) for text in (f"text\n{TEAMS_OWN}\n", f"question\n{TEAMS_OWN}?\n")]
        collections.upload(self.team, hostile("collection"), *files, self.owner)
        self.link = links.share(self.study, hostile("link"), 7, self.owner)
        development.request(self.study, "derivation", hostile("name"), DerivationSettings())
        development.review_up_to_date(self.review)
        for study in (self.earlier, self.study):
            work.catch_up(study, "summary", "validation")
        for user in (self.owner, self.viewer):  # A trend is drawn once someone has asked for it.
            signed_in(user).get(f"/admin/systems/{self.team.systems.get().pk}/")
        do_jobs()

    def _field_work(self, study):
        Image.new("RGB", (4, 4)).save(picture := io.BytesIO(), "png")
        set_stimuli(study, image=ContentFile(picture.getvalue(), "picture.png"), image_description=hostile("image"))
        lifecycle.change(study, self.owner, hostile("edit"))
        self.participant = arrive(study, link("one", PERSONAL)).agree()
        study.participants.exclude(platform_id="").update(platform_id=PERSONAL.lower())
        self.participant.finish(remarks=hostile("remark", PERSONAL))
        exclusions.override(study.responses.latest("pk"), "include", hostile("note", PERSONAL), self.owner)
        submissions = f"Submission id,Participant id,Status\nanother,{PERSONAL},APPROVED\n"
        reconciliation.send(study, 1, ContentFile(submissions, hostile("export")), self.owner)
        items = study.revision.flow.instruments[hostile("name")].item_ids
        header = ",".join('"' + item.replace('"', '""') + '"' for item in items)
        batches.upload(
            study, ContentFile(f"{header}\n1,2,3,4,5,4,2,1\n".encode(), hostile("file")), self.owner, Options()
        )


def signed_in(user):
    client = Client()
    if user:
        client.force_login(user)
    return client


def routes(patterns=None, prefix=""):
    """Every route of the product, spelled as `resolve` gives it."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).removeprefix("^") if prefix else str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def content_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


@dataclass
class Request:
    address: str
    posted: dict | None = None

    @cached_property
    def route(self):
        return resolve(urlsplit(self.address).path).route

    def send(self, client):
        return client.get(self.address) if self.posted is None else client.post(self.address, self.posted)


def crawl(client, *starts, most=40):
    """Follows links from the admin's home. Gives each page's content by address, and every post its forms allow."""
    pages, posts, visits, waiting = {}, [], Counter(), ["/admin/", *starts]
    while waiting:
        request = Request(urldefrag(waiting.pop(0)).url)
        if request.address in pages or not request.address.startswith("/admin/"):
            continue
        # One of each kind, where a list has many.
        visits[request.route] += 1
        if visits[request.route] > (3 if "chart" in request.route or "response_id" in request.route else most):
            continue
        response = request.send(client)
        if response.status_code == 302:
            do_jobs()
            waiting.append(urljoin(request.address, response["Location"]))
        assert response.status_code in (200, 302), request.address
        pages[request.address] = (response.get("Content-Type", ""), content_of(response))
        if "html" in pages[request.address][0]:
            page = BeautifulSoup(
                pages[request.address][1], "html.parser", parse_only=SoupStrainer(["a", "img", "form"])
            )
            targets = [tag.get("href") or tag.get("src") for tag in page.select("a[href], img[src]")]
            for form in page.select("form"):
                address, values = urljoin(request.address, form.get("action", "")), form_values(form)
                buttons = [{button["name"]: button.get("value", "")} for button in form.select("button[name]")]
                if form.get("method", "").lower() == "post" and address.startswith("/admin/"):
                    posts += [Request(address, values | {"confirm": "on"} | button) for button in buttons or [{}]]
                else:
                    targets += [address, *(button["formaction"] for button in form.select("[formaction]"))]
            waiting += [urljoin(request.address, target) for target in targets]
    return pages, posts
