"""Handing a file to a person: at once if that is quick, else by way of a worker. The admin and the API call this.

Each function checks the person's role itself, and writes the audit log. None loads the scientific stack.
"""

import io
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analysis.exports import files, results
from analysis.exports.dataset import Choices
from analysis.exports.files import Offer
from analysis.exports.preparation import KEPT, choices_of
from analysis.filters.filter import Filter
from analysis.models.downloads import Download
from analysis.models.results import Run
from analysis.reports.formats.files import File, chart_file
from analysis.runs import runs
from surveys import jobs
from surveys.models import AuditEntry, Membership, Role, Study
from surveys.refusal import Refusal

QUICK_RESPONSES = {"data.csv": 5000, "data.xlsx": 1000, "blocks.csv": 500, "trials.csv": 200}
"""Up to these sizes, a file takes less time to write than a worker would take to notice it."""
ALWAYS_QUICK = ("codebook.csv", "blocks-codebook.csv", "trials-codebook.csv", "study.yaml")
RUN_FILES = ("report.pdf", "report.html", "tables.xlsx", "results.json")
FILTERED_KEPT = 10
"""For each person and study. Older ones make way."""
GONE = "This file has expired, or was deleted because answers were erased. Ask for it again."


@dataclass(frozen=True)
class Delivery:
    """A file that is ready to send. Give `content` to a `FileResponse`, which closes it."""

    name: str
    content_type: str
    content: IO[bytes]


def fetch(study: Study, name: str, user: Any, choices: Choices | None = None) -> Delivery | Download:
    """The file called `name` in `files.OFFERS` or, if it takes time, the `Download` to wait for and then `collect`."""
    role = Membership.objects.filter(team_id=study.team_id, user_id=user.pk).values_list("role", flat=True).first()
    if not role or not (offer := files.offered(study, Role(role)).get(name)):
        raise Refusal(f"This study has no download '{name}' for you.")
    choices = offer.heeded(choices or Choices())
    if choices.filter and role < Role.RESEARCHER:
        raise Refusal("Only researchers can filter a report.")
    choices = replace(choices, filter=Filter.read(study, choices.filter).query)
    is_stored = offer.holds == "results" and not choices.filter
    content = _stored_results(study, offer, Role(role)) if is_stored else _quickly(study, offer, choices)
    if content is None:
        return _order(study, offer, choices, user)
    return _deliver(study, offer, choices, user, io.BytesIO(content))


def prepared(study: Study, user: Any) -> QuerySet[Download]:
    """The person's own files of this study, for as long as they are a researcher in its team."""
    own = Download.within_reach(user, Role.RESEARCHER).filter(study=study, user_id=user.pk)
    return own.filter(expires_at__gt=timezone.now())


def collect(download: Download, user: Any) -> Delivery:
    if not (current := prepared(download.study, user).filter(pk=download.pk).first()):
        raise Refusal(GONE)
    if current.state != Download.State.READY:
        raise Refusal(current.failure or "This file is still being prepared. Try again in a moment.")
    try:
        content = current.path.open("rb")
    except FileNotFoundError:
        raise Refusal(GONE) from None
    return _deliver(download.study, files.OFFERS[current.name], choices_of(current), user, content)


def of_run(run: Run, name: str, user: Any) -> Delivery | None:
    """One of `RUN_FILES` or a chart, with the figures of this run. The caller has checked that it is a researcher's."""
    if name in RUN_FILES:
        file: File | None = File(results.drawn(run, files.OFFERS[name].extension), files.OFFERS[name].content_type)
    else:
        file = chart_file(run.document, name)
    if not file:
        return None
    AuditEntry.record(run.study, user, f"Downloaded {name} of run {run.number}.")
    title = "-".join([run.study.slug, *["simulated"] * run.study.simulated, f"run-{run.number}", name])
    return Delivery(title, file.content_type, io.BytesIO(file.content))


def _stored_results(study: Study, offer: Offer, role: Role) -> bytes | None:
    snapshot = runs.stored(study, role, validated=True)
    if role >= Role.RESEARCHER:
        return results.drawn(snapshot, offer.extension) if snapshot and runs.is_current(snapshot) else None
    if not snapshot:
        raise Refusal("No report is published at the moment.")
    return results.drawn(snapshot, offer.extension)


def _quickly(study: Study, offer: Offer, choices: Choices) -> bytes | None:
    most = QUICK_RESPONSES.get(offer.name)
    if offer.name not in ALWAYS_QUICK and (not most or study.responses.all()[most:].exists()):
        return None
    with TemporaryDirectory() as folder:
        files.write(study, offer, choices, path := Path(folder, offer.name))
        return path.read_bytes()


@transaction.atomic
def _order(study: Study, offer: Offer, choices: Choices, user: Any) -> Download:
    """A person has one file of each kind, so repeated clicks neither queue work nor fill the disk."""
    asked = {"user": user, "name": offer.name, **asdict(choices)}
    if waiting := prepared(study, user).filter(state=Download.State.DUE, **asked).first():
        return waiting
    study.downloads.filter(**asked).exclude(state=Download.State.DUE).delete()
    filtered = study.downloads.filter(user=user).exclude(filter="")
    study.downloads.filter(pk__in=list(filtered.values_list("pk", flat=True)[FILTERED_KEPT - 1 :])).delete()
    download = study.downloads.create(expires_at=timezone.now() + KEPT, **asked)
    jobs.ask("download", download)
    return download


def _deliver(study: Study, offer: Offer, choices: Choices, user: Any, content: IO[bytes]) -> Delivery:
    AuditEntry.record(study, user, f"Downloaded {offer.described(choices)}.")
    return Delivery(offer.file_name(study, choices), offer.content_type, content)
