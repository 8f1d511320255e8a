"""Uses the fixture's installation as its people would, minutes after it was made, and writes down what they see.

    python use_installation.py FIXTURE command ARGUMENT...    runs one `clarimeter` command at that time
    python use_installation.py FIXTURE report FILE.json       does everything else

The release runs this to give the expected values, and the tests run it on today's code. So it may use only what
users can: commands, pages, the API, mail, the documented imports, and whatever is on the scheduler's timetable.
"""

import csv
import io
import json
import os
import re
import sys
import tempfile
import time
import traceback
from collections import Counter
from datetime import datetime, timedelta
from email import message_from_string, policy
from pathlib import Path
from urllib.parse import urldefrag, urljoin
from zipfile import ZipFile
from zlib import crc32

import django
import time_machine
import yaml
from browsing import Person, new_client, text_of
from bs4 import BeautifulSoup
from django.core.management import call_command

FIXTURE = Path(sys.argv[1])
KNOWN = json.loads((FIXTURE / "known.json").read_text())
"""What the installation's people know: passwords, tokens, links and the forms that they have open."""
ANSWERED = ("loans", "earlier", "edited", "tasks", "review")


def command(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()))
    return out.getvalue()


def export(slug, name, *options):
    command("export_study", slug, "--out", path := Path(slug + name), *options)
    return path


def rows(slug, *options):
    text = export(slug, ".csv", *options).read_text("utf-8-sig")
    # The release read the edited study's old answers through its newest design, which is no promise to keep.
    wrong = ("clarity_score", "system_version") if slug == "edited" else ()
    return [{key: row[key] for key in row if key not in wrong} for row in csv.DictReader(io.StringIO(text))]


def api(address, token="writes", method="GET", body=None, **headers):
    client = new_client(Authorization=f"Bearer {KNOWN['tokens'][token]}", **headers)
    return client.generic(method, f"/api/v1/{address}", json.dumps(body) if body else "", "application/json")


def read(address):
    answer = api(address)
    assert answer.status_code == 200, (address, answer.getvalue())
    return answer.json()


def sign_in(name):
    client = new_client()
    client.post("/accounts/login/", {"login": name, "password": KNOWN["password"]})
    return client


def run_scheduled_tasks():
    from config.celery import Scheduler, app

    app.finalize()
    app.conf.task_always_eager = True
    for _ in range(10):
        if not app.conf.beat_schedule:  # Only the first release has a fixed schedule.
            Scheduler(app).tick()
        for entry in app.conf.beat_schedule.values():
            app.tasks[entry["task"]](*entry.get("args", ()), **entry.get("kwargs", {}))


def accounts():
    from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value

    def status(client, address="/admin/"):
        return client.get(address).status_code

    careful, returning = sign_in("careful@example.org"), new_client()
    before_code = status(careful)
    code = format_hotp_value(hotp_value(KNOWN["totp_secret"], int(time.time()) // 30))
    careful.post("/accounts/2fa/authenticate/", {"code": code})
    returning.cookies.load(KNOWN["session"])
    return {
        "with a password": status(sign_in("owner")),
        "before the second factor": before_code,
        "after the second factor": status(careful),
        "still signed in": status(returning),
        "another team's study": status(sign_in("outsider"), f"/admin/studies/{KNOWN['study_id']}/"),
        "their own study": status(returning, f"/admin/studies/{KNOWN['study_id']}/"),
        "invited": "Lending" in new_client().get(KNOWN["team_invitation"], follow=True).text,
    }


def tokens():
    return {name: [(answer := api("", name)).status_code, answer.json().get("can_write")] for name in KNOWN["tokens"]}


def repeated_requests():
    answers = {
        name: api(address, "writes", "POST", body, **{"Idempotency-Key": key})
        for name, (address, key, body) in KNOWN["requests"].items()
    }
    return {
        name: [
            each.status_code,
            each.json().get("id"),
            each.json().get("link"),
            each.json().get("error", {}).get("code"),
        ]
        for name, each in answers.items()
    }


def share_links():
    pages = {name: new_client().get(address) for name, address in KNOWN["share_links"].items()}
    return {name: [page.status_code == 200, KNOWN["shared_score"] in page.text] for name, page in pages.items()}


def pinned_runs():
    found = {}
    for slug, number in KNOWN["pinned"].items():
        run = read(address := f"studies/{slug}/runs/{number}/")
        found[slug] = {key: run[key] for key in ("pinned", "created_at", "people", "seed", "settings", "results")}
        page = BeautifulSoup(api(f"{address}files/report.html").getvalue(), "html.parser")
        found[slug]["figures"] = dict.fromkeys(re.findall(r"\d\.\d\d+", " ".join(map(text_of, page("td")))), True)
    return found


def study_files():
    found = {slug: yaml.safe_load(export(slug, ".yaml").read_text()) for slug in (*ANSWERED, "draft")}
    found["edited"].pop("analysis", None)  # The release left a renamed group's old name in it.
    return found


def uploads():
    with ZipFile(io.BytesIO(downloaded("loans", "study.zip"))) as archive:
        return {name: crc32(archive.read(name)) for name in archive.namelist() if not name.endswith(".yaml")}


def downloaded(slug, name):
    answer = api(f"studies/{slug}/downloads/{name}")
    if answer.status_code == 202:
        run_scheduled_tasks()
        answer = api(answer["Location"].partition("/api/v1/")[2] + "file")
    assert answer.status_code == 200, answer.getvalue()
    return answer.getvalue()


def responses():
    found = {slug: read(f"studies/{slug}/responses/?platform_ids=true&page_size=1000")["results"] for slug in ANSWERED}
    return found | {"pilots": read("studies/loans/responses/?pilots=true")["results"]}


def data():
    found = {slug: rows(slug, "--platform-ids") for slug in ANSWERED}
    return found | {"pilots": rows("loans", "--pilots")}


def results():
    return {slug: json.loads(export(slug, ".json").read_text())["instruments"] for slug in ("loans", "earlier")}


def other_exports():
    starts = {name: export("loans", name).read_bytes()[:2].hex() for name in (".xlsx", ".sav", ".html")}
    return starts | {"edited": export("edited", ".json").exists()}


def analysis_of_a_file():
    import pandas as pd

    from analysis.psychometrics import content, derivation, planning, versions
    from analysis.psychometrics.battery import analyse, score
    from analysis.psychometrics.plan import Choices, Plan
    from surveys.instruments.catalogue import find

    frame, plan = pd.read_csv(FIXTURE / "data.csv"), Plan(group="condition", contrast=("Praised", "Blamed"))
    found, groups = analyse(frame, find("xeq"), plan), score(frame, find("xeq"), plan).scores.groups
    printed = command("analyse", FIXTURE / "data.csv", "--instrument", "xeq", "--json", "--scores-only")
    return {
        "command": {key: json.loads(printed)[key] for key in ("n", "scores")},
        "notebook": [found.scores.groups["Praised"].overall.mean, found.reliability.alpha, found.cfa.correlated.cfi],
        "json": json.loads(found.model_dump_json())["n"],
        "versions": versions.compare(groups["Praised"], groups["Blamed"]).model_dump(mode="json"),
        "pooled": versions.pool([groups["Praised"], groups["Blamed"]]).overall.mean,
        "people": [planning.people_per_group(0.5), planning.people_for_precision(1, 0.2)],
        "more": planning.more_for_precision(found.scores.overall, 0.1),
        "others": all(map(callable, [content.content_validity, derivation.derive, Choices])),
    }


def due_work():
    run_scheduled_tasks()
    sent = [part for path in Path("mail").glob("*") for part in path.read_text().split("-" * 79 + "\n") if part]
    messages = [message_from_string(text, policy=policy.default) for text in sent]
    imports = {row["name"]: row["state"] for row in read("studies/earlier/imports/")["results"]}
    scores = read("studies/loans/scores/?page_size=1000")["results"]
    prepared = api(KNOWN["download"] + "file")
    return {
        "mail": sorted(
            [each["To"], each["Subject"], re.search(r"http\S+", each.get_content())[0]] for each in messages
        ),
        "imports": imports,
        "scores": {f"{row['participant']} {row['wave']}": row["scores"] for row in scores if row["included"]},
        "download": [prepared.status_code, prepared.getvalue()[:4].hex()],
    }


def admin_pages():
    """Follows the admin's links as an owner, a few of each kind."""
    client, seen, visits, waiting, broken, texts = sign_in("owner"), set(), Counter(), ["/admin/"], [], []
    for address in waiting:
        kind = re.sub(r"[\da-f-]{32,}|\d+", "N", address.partition("?")[0])
        slow = re.search("download|/files/|chart|preview/.|[.](pdf|xlsx|zip|sav)", address)
        if address in seen or not address.startswith("/admin/") or slow or visits[kind] >= (2 if "?" in address else 7):
            continue
        seen.add(address)
        visits[kind] += 1
        client.raise_request_exception = False
        page = client.get(address, follow=True)
        if page.status_code != 200:
            broken.append(f"{page.status_code} {address}")
        elif "html" in page["Content-Type"]:
            texts.append(page.text)
            waiting += [
                urldefrag(urljoin(address, link)).url for link in re.findall(r'<a [^>]*href="([^"&]+)"', page.text)
            ]
    return {"broken": broken, "mentions": {words: any(words in text for text in texts) for words in KNOWN["mentions"]}}


def people_half_way():
    """Each reloads their page in a second tab, then sends the form in the first, and goes on to the end."""
    found = {}
    for name, tab in KNOWN["open_tabs"].items():
        person = Person(name, tab["cookies"])
        found[name] = {"reloaded": person.open(tab["address"]).shown()}
        for address, body in tab["first"]:
            found[name]["task"] = person.client.post(address, *body).status_code
        found[name]["then"] = person.send(*tab["form"]).finish()
        found[name]["code"] = person.code if (person.code or "").startswith("CODE") else bool(person.code)
    return found


def their_answers():
    varying = re.compile("second|_at$|^participant$|order|^flag|exclusion|included")
    return {
        f"{row['platform_id']} {row['wave']}": {key: row[key] for key in row if not varying.search(key)}
        for slug in ("loans", "edited", "tasks", "review")
        for row in rows(slug, "--platform-ids")
        if row["platform_id"] in KNOWN["open_tabs"]
    }


def links():
    pages = {name: Person(name).open(address) for name, address in KNOWN["links"].items()}
    return {name: [person.page.h1.text, person.code] for name, person in pages.items()}


def further_use():
    """New rows can be added beside the old ones, in every way."""
    statuses = [api(f"studies/earlier/imports/{KNOWN['imports']['waiting']}/confirm/", method="POST").status_code]
    run_scheduled_tasks()
    counts = [len(rows("earlier"))]
    statuses += [api(f"studies/earlier/imports/{KNOWN['imports']['done']}/undo/", method="POST").status_code]
    run_scheduled_tasks()
    counts += [len(rows("earlier"))]
    statuses += [api("studies/draft/open/", method="POST").status_code]
    newcomer = Person("newcomer").open("/s/draft/")
    Path("copy.yaml").write_text((FIXTURE / "study.yaml").read_text().replace("slug: loans", "slug: copy"))
    command("load_study", "copy.yaml", "--team", "Lending", "--open")
    command("import_responses", "copy", FIXTURE / "data.csv")
    return {
        "statuses": statuses,
        "rows": [*counts, len(rows("copy"))],
        "draft": newcomer.finish(),
        "copy": Person("copy").open("/s/copy/").finish(),
        "benchmark": command("benchmark", "releases"),
    }


PARTS = (
    *(accounts, tokens, share_links, pinned_runs, responses, data, repeated_requests, links, study_files, due_work),
    *(uploads, admin_pages, results, other_exports, analysis_of_a_file, people_half_way, their_answers, further_use),
)
"""In this order, since some change what later ones see."""


def report(path):
    os.environ |= {"DJANGO_SETTINGS_MODULE": "config.settings", "EMAIL_URL": f"filemail:///{Path('mail').resolve()}"}
    django.setup()
    found = {}
    for part in PARTS:
        began = time.process_time()
        try:
            found[part.__name__] = part()
        except Exception:
            found[part.__name__] = {"crash": traceback.format_exc()}
        print(f"{part.__name__}: {time.process_time() - began:.1f} s")
    path.write_text(json.dumps(found))


if __name__ == "__main__":
    made = datetime.fromisoformat(KNOWN["made"])
    if sys.argv[2] == "command":
        from config.entry import main

        time_machine.travel(made + timedelta(minutes=1)).start()
        del sys.argv[1:3]
        main()
    else:
        time_machine.travel(made + timedelta(minutes=5)).start()
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            report(Path(sys.argv[3]))
