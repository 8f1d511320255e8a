"""Writes the fixture in `0.1.0/` with that release's own code. Everything in it is simulated.

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE python tests/upgrade/make_fixture.py

It needs ffmpeg, and a local PostgreSQL on which you may create a database. It imports the release's modules, which
have since moved, so it does not run on today's code.
"""

import gzip
import io
import json
import os
import random
import re
import shutil
import smtplib
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock
from urllib.parse import parse_qs, urlsplit

import django
import time_machine
from browsing import Person, new_client

HERE = Path(__file__).resolve().parent
FIXTURE, SCRATCH = HERE / "0.1.0", Path(tempfile.mkdtemp())
DATA = SCRATCH / "data"
DATA.mkdir()
(DATA / "secret-key").write_text("a key that protects nothing but this simulated installation")
os.environ |= {"CLARIMETER_DATA_DIR": str(DATA), "DJANGO_SETTINGS_MODULE": "config.settings"}
clock = time_machine.travel(datetime(2026, 10, 1, 12, tzinfo=UTC)).start()
django.setup()

# ruff: noqa: E402, I001
from allauth.mfa.totp.internal import auth as totp
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import connection
from django.test import override_settings
from django.utils import timezone
from PIL import Image

from analysis.development import work as development
from analysis.development.deriving import DerivationSettings
from analysis.results import links, runs
from analysis.systems import benchmark, exchange
from surveys.accounts import teams
from surveys.api import tokens
from surveys.fieldwork import mailing, screening, withdrawal
from surveys.fieldwork.recording import Entry, record
from surveys.importing import batches
from surveys.importing import work as importing
from surveys.instruments.schema import Instrument
from surveys.interaction import collections
from surveys.interaction.tasks import read_collections
from surveys.models import Response, Role
from surveys.studies import library, lifecycle
from tests.factories import make_study, make_team, simulated_answers

KNOWN = {"password": "a simulated password", "open_tabs": {}, "links": {}, "requests": {}, "pinned": {}, "imports": {}}
CODES = {"complete": "CODE0123", "screened_out": "CODEOUT", "failed_quiz": "CODEQUIZ", "retest": "CODEAGAIN"}
RECRUITMENT = {"id_parameter": "id", "codes": CODES}
CLARITY = {
    "name": "clarity",
    "scale": {0: "Never", 1: "Rarely", 2: "Sometimes", 3: "Often", 4: "Always"},
    "items": [
        {"id": "c1", "text": "I knew what to do next."},
        {"id": "c2", "text": "I felt lost.", "reverse": True},
        {"id": "c3", "text": "The reasons made sense."},
    ],
}
POOL = {
    "name": "pool",
    "scale": {1: "No", 5: "Yes"},
    "items": [{"id": f"p{number}", "text": f"Statement {number}."} for number in range(1, 7)],
}
LOANS = {
    "slug": "loans",
    "terminology": "An **explanation** says why.",
    "debrief": "The assistant was not real.",
    "minutes": 1,
    "time_limit_minutes": 120,
    "system": {"name": "Assistant", "version": "1.1"},
    "excludes": ["earlier"],
    "groups": [{"name": "Customers", "description": "You borrow", "cap": 90}, "Staff"],
    "conditions": [
        {"name": "Praised", "polarity": "positive", "group": "Customers", "stimulus": {"text": "It explains."}},
        {"name": "Blamed", "polarity": "negative", "group": "Customers", "stimulus": {"text": "It repeats."}},
        {"name": "Filmed", "group": "Staff", "system": {"name": "Assistant", "version": "2.0 beta"}, "weight": 2}
        | {"domain": "Credit", "stimulus": {"text": "Watch this."}},
        {"name": "Retired", "offered": False, "stimulus": {"text": "Nobody gets this."}},
    ],
    "screening": [
        {"id": "age", "text": "How old are you?", "kind": "number", "minimum": 18},
        {"id": "uses", "text": "Do you use it at work?", "options": ["Yes", "No"], "accept": ["Yes"], "group": "Staff"},
    ],
    "quiz": [{"id": "topic", "text": "What was it about?", "options": ["Loans", "Weather"], "accept": ["Loans"]}],
    "questionnaires": [
        {
            "instrument": "xeq",
            "order": "random",
            "checks": [{"id": "attentive", "text": "Choose the lowest answer.", "answer": 1}],
            "questions": [{"id": "years", "text": "Years in this job?", "kind": "number", "group": "Staff"}],
        },
        {"instrument": "sus", "title": "Ease of use", "checks": [{"id": "awake", "text": "Zero is not the lowest."}]},
        {
            "title": "The film",
            "questions": [
                {"id": "noticed", "text": "What did you notice?", "kind": "multiple", "condition": "Filmed"}
                | {"options": ["Charts", "Sound", "Text; small"]},
                {"id": "dropped", "text": "Was it long?", "options": ["No", "0123"], "condition": "Filmed"},
            ],
        },
    ],
    "translations": {
        "de": {"title": "Kreditassistent", "consent": "Wir speichern Ihre Antworten.", "Watch this.": "Sehen Sie."}
        | {"How old are you?": "Wie alt sind Sie?", "Anything else?": "Sonst noch etwas?"}
    },
    "recruitment": RECRUITMENT,
    "rules": {"speed": "off"},
    "retest": {"waves": 2},
    "analysis": {"factor_weights": {"Learning": 2}},
}


def member(team, name, role):
    user = User.objects.create_user(name, f"{name}@example.org", KNOWN["password"])
    team.memberships.create(user=user, role=role)
    return user


def make_accounts(team):
    owner, careful = member(team, "owner", Role.OWNER), member(team, "careful", Role.RESEARCHER)
    member(team, "viewer", Role.VIEWER)
    other = make_team("Others")
    member(other, "outsider", Role.OWNER)
    make_study(other, slug="theirs")
    KNOWN["totp_secret"] = totp.generate_totp_secret()
    totp.TOTP.activate(careful, KNOWN["totp_secret"])
    KNOWN["tokens"] = {
        "writes": tokens.issue(team, owner, "writes", can_write=True),
        "reads": tokens.issue(team, careful, "reads", can_write=False, days=365),
        "expired": tokens.issue(team, owner, "expired", can_write=True, days=1),
    }
    return owner


def simulate(study, number, group=None, condition=None, level=0.5):
    flow, chance = study.revision.flow, random.Random(f"{study.revision.number} {group} {condition}")
    entries = [
        Entry(
            {
                key: point
                for each in flow.instruments.values()
                for key, point in simulated_answers(each, chance, level).items()
            },
            group_id=flow.group_ids.get(group),
            condition_id=flow.condition_ids.get(condition),
        )
        for _ in range(number)
    ]
    record(study, entries, Response.Source.API)


def arrive(study, name, query="", **choices):
    return Person(name, **choices).open(
        f"/s/{study.slug}/?{study.recruitment.get('id_parameter', 'PROLIFIC_PID')}={name}{query}"
    )


def complete(study, name, query="", **choices):
    (person := arrive(study, name, query, **choices)).finish()
    return person


def leave_open(person, *first, **more):
    """`first` holds the posts that do the page's task."""
    tab = {"address": person.address, "cookies": person.cookies, "form": person.filled_form(**more), "first": first}
    KNOWN["open_tabs"][person.name] = tab


def post(address, body, key=None):
    client = new_client(Authorization=f"Bearer {KNOWN['tokens']['writes']}", **{"Idempotency-Key": key} if key else {})
    answer = client.post(f"/api/v1/{address}", body, "application/json")
    assert answer.status_code < 300, answer.json()
    return answer.json()


def pin(study, owner):
    runs.pin(run := runs.up_to_date(study), True, owner)
    KNOWN["pinned"][study.slug] = run.number


def import_file(study, owner, name, **options):
    chance = random.Random(name)
    lines = [
        [f"p{number}" for number in range(1, 7)],
        *([str(chance.randint(1, 5)) for _ in range(6)] for _ in range(3)),
    ]
    content = ContentFile("\n".join(map(",".join, lines)).encode(), f"{name}.csv")
    KNOWN["imports"][name] = batches.upload(study, content, owner, **options).pk


def make_earlier(team, owner):
    """A closed study of a pool of items, with imports and a derivation."""
    system = {"name": "Assistant", "version": "1.0"}
    study = make_study(
        team, slug="earlier", conditions=[], questionnaires=[POOL], system=system, recruitment=RECRUITMENT
    )
    simulate(study, 120)
    complete(study, "took-the-other")
    import_file(study, owner, "done", confirmed=True)
    importing.run_due()
    development.request(study, "derivation", "pool", DerivationSettings())
    development.develop_scales()
    assert not study.developments.get().failure
    lifecycle.close_study(study, owner)
    return study


def add_stimulus_files(study, owner):
    Image.new("RGB", (8, 8), "teal").save(picture := io.BytesIO(), "png")
    film = SCRATCH / "film.webm"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=s=16x16:d=0.2", film], check=True)
    filmed = study.conditions.get(name="Filmed")
    filmed.image_description = "A teal square"
    filmed.image.save("picture.png", ContentFile(picture.getvalue()))
    filmed.video.save("film.webm", ContentFile(film.read_bytes()))
    filmed.captions.save("film.vtt", ContentFile(b"WEBVTT\n\n00:00.000 --> 00:00.200\nHello\n"))
    # A question that names no questionnaire stands on a last page.
    study.questions.create(key="remarks", text="Anything else?", kind="text", optional=True)
    lifecycle.revise(study, owner, "Added the film.")


def make_loans(team, owner):
    """The first wave of a study that uses everything."""
    study = make_study(team, **LOANS)
    add_stimulus_files(study, owner)
    simulate(study, 25, "Customers", "Praised", 0.7)
    simulate(study, 25, "Customers", "Blamed", 0.35)
    simulate(study, 10, "Staff", "Filmed")
    pin(study, owner)
    people = {}
    for name in ("mailed", "refused", "retrying", "due", "opted-out", "retest-start", "retest-half", "retest-done"):
        people[name] = person = complete(study, name)
        if not name.startswith("retest"):
            person.send(*person.filled_form(email=f"{name}@example.org", time_zone="Europe/Berlin"))
        clock.shift(timedelta(hours=1) if name == "retrying" else 1)
    people["opted-out"].send(people["opted-out"].address + "opt-out/", {})
    KNOWN["links"] |= {
        "finished": people["retest-done"].address,
        "screened out": complete(study, "too-young", age="17").address,
        "failed the quiz": complete(study, "mistaken", topic="Weather").address,
        "withdrawn": complete(study, "withdrew", group="Customers").address,
        "excluded by another study": "/s/loans/?id=took-the-other",
        "pilot": f"/s/loans/?pilot={study.pilot_key}",
        "kiosk": f"/s/loans/?kiosk={study.kiosk_key}",
        "closed": "/s/earlier/",
    }
    withdrawal.erase(study.participants.get(platform_id="withdrew"), "the participant")
    complete(study, "piloting", f"&pilot={study.pilot_key}")
    complete(study, "overruled", group="Customers")
    screening.override(study.responses.latest("pk"), "exclude", "Told us that they guessed.", owner)
    arrive(study, "gave-up").next(4)
    return study, people


def send_some_invitations():
    def send(message):
        code = {"refused@example.org": 550, "retrying@example.org": 451}.get(message.to[0])
        if code:
            raise smtplib.SMTPRecipientsRefused({message.to[0]: (code, b"")})

    with override_settings(MAIL_IS_SET_UP=True), mock.patch("django.core.mail.EmailMessage.send", send):
        mailing.send_due()


def make_edited(team, owner):
    """A study whose scale, group name and system version changed while people answered."""
    study = make_study(
        team,
        slug="edited",
        groups=["Clients", "Staff"],
        conditions=[],
        questionnaires=[CLARITY, "rtlx"],
        system={"name": "Adviser", "version": "1.0"},
        recruitment={"platform": "prolific", "codes": {"complete": "CODEPRO"}},
        analysis={"compare": "stakeholder_group", "contrast": ["Clients", "Staff"]},
    )
    simulate(study, 6, "Clients")
    simulate(study, 6, "Staff")
    pin(study, owner)
    leave_open(arrive(study, "old-scale").next(2))
    reworded = [CLARITY["items"][0], {"id": "c2", "text": "I found my way."}, CLARITY["items"][2]]
    for items in (reworded, [*reworded, {"id": "c4", "text": "Nothing was missing."}]):
        version = library.save(team, Instrument.parse(CLARITY | {"items": items}))
        study.questionnaires.filter(position=0).update(instrument=version)
        lifecycle.revise(study, owner, "Chose the next version of the scale.")
        simulate(study, 5, "Clients")
    study.groups.filter(name="Clients").update(name="Borrowers")
    study.system_version = study.system_version.system.versions.create(name="1.1")
    study.save()
    lifecycle.revise(study, owner, "Renamed a group.")
    simulate(study, 3, "Borrowers")
    runs.up_to_date(study)


def upload_collection(team, owner, name):
    documents = b"title,text\nFerry,The winter ferry stops because of silt.\nBridge,The bridge opens at noon.\n"
    collections.upload(team, name, ContentFile(documents), ContentFile(b"question\nWhy does the ferry stop?\n"), owner)


def make_tasks(team, owner):
    upload_collection(team, owner, "Harbour papers")
    read_collections()
    search = {"search_interface": "bars", "search_collection": "Harbour papers", "minimum_events": 1}
    live = {"link": "https://system.example.org/try", "track": True, "minimum_events": 1}
    conditions = [
        {"name": "Search", "group": "Staff", "stimulus": search},
        {"name": "Live", "group": "Users", "stimulus": live},
    ]
    study = make_study(
        team,
        slug="tasks",
        groups=["Staff", "Users"],
        conditions=conditions,
        questionnaires=["scs"],
        recruitment=RECRUITMENT,
    )
    for name in ("searched", "searching"):
        person = arrive(study, name).next(2)
        address = urlsplit(re.search(r'"([^"]*/search/[^"]*)"', str(person.page))[1]).path
        person.client.post(address, {"words": "ferry", "do": "search"})
        answer = [address, [{"answer": "Silt", "do": "answer"}]]
        if name == "searched":
            person.client.post(address, *answer[1])
            person.finish()
        else:
            leave_open(person, answer)
    person = arrive(study, "trying-it", group="Users").next(2)
    [token] = parse_qs(urlsplit(person.page.select_one("a[href*=clarimeter]")["href"]).query)["clarimeter"]
    events = json.dumps({"token": token, "events": [{"type": "query", "detail": "rates"}]})
    leave_open(person, ["/events/", [events, "text/plain"]])
    upload_collection(team, owner, "Not read yet")


def make_review(team):
    pages = [{"instrument": POOL, "review": True}]
    study = make_study(team, slug="review", conditions=[], questionnaires=pages, recruitment=RECRUITMENT)
    for number in range(3):
        complete(study, f"expert-{number}", p2_suggestion="Say it more plainly.")
    development.review_up_to_date(study)
    leave_open(arrive(study, "reviewing").next())


def make_draft(team, owner):
    study = make_study(team, slug="draft", conditions=[], questionnaires=["scs"], opened=False)
    study.questionnaires.create(position=1, title="A page without questions")
    lifecycle.revise(study, owner, "Added a page.")


def leave_people_half_way(study, people, owner):
    leave_open(arrive(study, "old-revision").next(4))
    study.conditions.filter(name="Filmed").update(text="Watch this film.")
    study.questions.filter(key="dropped").delete()
    lifecycle.revise(study, owner, "Reworded the stimulus, and removed a question.")
    pages = ("consent", "group", "screening", "terminology", "stimulus", "quiz", "xeq", "sus", "film", "remarks")
    for done, page in enumerate(pages):
        leave_open(arrive(study, f"at-{page}").next(done))
    leave_open(arrive(study, "in-german", "&lang=de").next(2))
    leave_open(complete(study, "at-contact"), email="late@example.org", time_zone="UTC")
    leave_open(
        Person("invited").open(post("studies/loans/links/", {"platform_id": "invited", "group": "Staff"})["link"])
    )
    for name, done in (("retest-start", 0), ("retest-half", 3)):
        leave_open(people[name].open(people[name].address).next(done))
    people["retest-done"].open(people["retest-done"].address).finish()


def share(study, owner):
    made = {
        name: links.share(study, name, days, owner) for name, days in (("live", 90), ("revoked", 90), ("expired", 0))
    }
    links.revoke(made["revoked"], owner)
    KNOWN["share_links"] = {name: f"/shared/{link.key}/" for name, link in made.items()}
    runs.up_to_date(study)
    page = new_client().get(KNOWN["share_links"]["live"]).text
    shared = runs.stored(study, Role.VIEWER).results["instruments"]["xeq"]
    KNOWN["shared_score"] = f"{shared['scores']['overall']['mean']:.2f}"
    assert KNOWN["shared_score"] in page


def make_requests(study, owner):
    flow, address = study.revision.flow, "studies/loans/responses/"
    answers = {
        key: point
        for each in flow.instruments.values()
        for key, point in simulated_answers(each, random.Random(1)).items()
    }
    for name in ("repeated", "erased"):
        body = {"platform_id": name, "consent": True, "group": "Customers", "condition": "Praised", "answers": answers}
        post(address, body, name)
        KNOWN["requests"][name] = [address, name, body]
    withdrawal.erase(study.participants.get(platform_id="erased"), owner)
    KNOWN["requests"]["another body"] = [address, "repeated", body]
    KNOWN["requests"]["link"] = ["studies/loans/links/", "link", {"platform_id": "invited", "group": "Staff"}]


def leave_work_due(team, owner, earlier):
    import_file(earlier, owner, "waiting")
    importing.run_due()
    import_file(earlier, owner, "queued", confirmed=True)
    KNOWN["team_invitation"] = f"/accounts/join/{teams.invite(team, 'joining@example.org', Role.VIEWER, owner).key}/"
    client = new_client(Authorization=f"Bearer {KNOWN['tokens']['writes']}")
    KNOWN["download"] = client.get("/api/v1/studies/loans/downloads/data.sav")["Location"].partition("/api/v1/")[2]


def make_installation():
    call_command("migrate", verbosity=0)
    team = make_team("Lending")
    owner = make_accounts(team)
    earlier = make_earlier(team, owner)
    loans, people = make_loans(team, owner)
    exchange.import_entries(
        b"system,instrument,n,overall,Learning,Utility,Fulfilment,Engagement\nRival,xeq,30,3,3,3,3,3\n"
    )
    benchmark.publish("test")
    clock.move_to(loans.responses.get(participant__platform_id="retrying").finished_at + timedelta(days=28, minutes=1))
    send_some_invitations()
    clock.shift(timedelta(hours=2))
    make_edited(team, owner)
    make_tasks(team, owner)
    make_review(team)
    make_draft(team, owner)
    share(loans, owner)
    call_command("export_study", "loans", "--out", FIXTURE / "data.csv")
    leave_people_half_way(loans, people, owner)
    make_requests(loans, owner)
    leave_work_due(team, owner, earlier)
    call_command("export_study", "loans", "--out", SCRATCH / "study.yaml")
    shutil.copy(SCRATCH / "study.yaml", FIXTURE)
    (client := new_client()).force_login(owner)
    KNOWN["session"] = {"sessionid": client.cookies["sessionid"].value}
    KNOWN["mentions"] = [
        "code 550",
        "Harbour papers",
        "Not read yet",
        "waiting.csv",
        "Say it more plainly.",
        "2.0 beta",
    ]
    KNOWN["mentions"] += ["Renamed a group.", "joining@example.org"]
    KNOWN.update(study_id=loans.pk, made=timezone.now().isoformat())
    (FIXTURE / "known.json").write_text(json.dumps(KNOWN, indent=1) + "\n")


def use(*arguments, **environment):
    subprocess.run(
        [sys.executable, HERE / "use_installation.py", FIXTURE, *arguments], env=os.environ | environment, check=True
    )


def write_fixture():
    call_command("backup", FIXTURE / "backup.zip")
    (FIXTURE / "backup.zip").chmod(0o644)
    connection.close()
    shutil.make_archive(FIXTURE / "data-folder", "zip", DATA)

    name = "clarimeter_fixture"
    subprocess.run(["createdb", name], check=True)
    try:
        hosted = {"DATABASE_URL": f"postgres:///{name}", "CLARIMETER_DATA_DIR": str(SCRATCH / "hosted")}
        use("command", "restore", FIXTURE / "backup.zip", **hosted)
        dump = subprocess.check_output(["pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=500", name])
    finally:
        subprocess.run(["dropdb", name], check=True)
    (FIXTURE / "postgresql.sql.gz").write_bytes(gzip.compress(re.sub(rb"(?m)^\\(un)?restrict .*", b"", dump), mtime=0))

    use("report", SCRATCH / "expected.json")
    expected = (SCRATCH / "expected.json").read_bytes()
    assert not (crashes := [part["crash"] for part in json.loads(expected).values() if "crash" in part]), "\n".join(
        crashes
    )
    (FIXTURE / "expected.json.gz").write_bytes(gzip.compress(expected, mtime=0))


shutil.rmtree(FIXTURE, ignore_errors=True)
FIXTURE.mkdir()
make_installation()
write_fixture()
shutil.rmtree(SCRATCH)
