"""The documents and topics that a search task can use: the built-in ones and a team's own."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Self

from django.core.files import File
from django.db import transaction
from pydantic import Field, model_validator

from surveys import jobs
from surveys.models import AuditEntry, Revision, Team
from surveys.models.interaction import BUILT_IN_COLLECTIONS, Collection, Document
from surveys.records import Definition, Name, Prose, Sentence, first_repeat
from surveys.refusal import Refusal

MAX_BYTES = 100_000_000
MAX_DOCUMENTS = 100_000
MAX_DOCUMENT_CHARACTERS = 500_000
MAX_TOPICS = 1000
MAX_OPTIONS = 20

OPEN_QUESTIONS, CLOSED_QUESTIONS = BUILT_IN_COLLECTIONS


class Topic(Definition):
    """A question to answer by searching. With options it is closed, and without them open."""

    id: Name
    question: Annotated[Sentence, Field(min_length=1)]
    options: Annotated[tuple[Sentence, ...], Field(max_length=MAX_OPTIONS)] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.options) == 1:
            raise ValueError("a closed question needs at least two options, each in a column of its own")
        if repeated := first_repeat(list(self.options)):
            raise ValueError(f"the option '{repeated}' is offered twice")
        return self


class _Story(Definition):
    title: Sentence
    text: Prose


class _News(Definition):
    topics: tuple[Topic, ...]
    documents: tuple[_Story, ...]


@dataclass(frozen=True)
class Corpus:
    topics: Sequence[Topic]
    uploaded: Collection | None = None

    def documents(self, positions: Sequence[int]) -> list[Document]:
        """These documents, in the order asked for, without any that do not exist."""
        rows = self.uploaded.documents.filter(position__in=positions) if self.uploaded else built_in_documents()
        found = {row.position: row for row in rows}
        return [found[position] for position in positions if position in found]


@cache
def _news() -> _News:
    return _News.from_yaml(Path(__file__).with_name("harbour-news.yaml").read_bytes())


@cache
def built_in_documents() -> list[Document]:
    return [
        Document(position=position, title=story.title, text=story.text.replace("\n", "\n\n"))
        for position, story in enumerate(_news().documents, 1)
    ]


def find(team_id: int, name: str) -> Corpus:
    if name == CLOSED_QUESTIONS:
        return Corpus(_news().topics)
    if name == OPEN_QUESTIONS:
        return Corpus([topic.model_copy(update={"options": ()}) for topic in _news().topics])
    if row := Collection.objects.filter(team_id=team_id, name=name, state=Collection.State.READY).first():
        return Corpus([Topic.parse(topic) for topic in row.topics], row)
    raise Refusal("The documents for this search are missing. Please tell the researcher.")


@transaction.atomic
def upload(team: Team, name: str, documents: File, topics: File, actor: Any) -> Collection:
    """Keep the two files for a worker to read. A failed upload gives way to a new one of its name."""
    Team.objects.select_for_update(no_key=True).get(pk=team.pk)
    if max(documents.size, topics.size) > MAX_BYTES:
        raise Refusal(f"A file may be at most {MAX_BYTES // 1_000_000} MB. Upload a sample of the documents.")
    earlier = team.collections.filter(name__iexact=name).first()
    if name.lower() in BUILT_IN_COLLECTIONS or (earlier and earlier.state != Collection.State.FAILED):
        raise Refusal(f"There is already a collection '{name}'. Give this one another name.")
    if earlier:
        delete(earlier, actor)
    collection = team.collections.create(name=name)
    collection.folder.mkdir(parents=True)
    for part, source in (("documents", documents), ("topics", topics)):
        with (collection.folder / part).open("wb") as kept:
            kept.writelines(source.chunks())
    jobs.ask("collection", collection)
    AuditEntry.record(team, actor, f"Uploaded the search collection '{name}'.")
    return collection


def _end_reading(collection: Collection, problem: str) -> None:
    state = Collection.State.FAILED if problem else Collection.State.READY
    reading = Collection.objects.filter(pk=collection.pk, state=Collection.State.READING)
    reading.update(state=state, problem=problem, size=collection.size, topics=collection.topics)
    for part in ("documents", "topics"):
        (collection.folder / part).unlink(missing_ok=True)


@jobs.kind("collection", Collection, lease=timedelta(minutes=2), on_failure=_end_reading)
def _read(collection: Collection, _lease: jobs.Lease) -> None:
    from surveys.stimuli.reading import fill  # Loads pandas, and web processes import this module.

    if collection.state == Collection.State.READING:
        fill(collection)
        _end_reading(collection, "")


def studies_using(collection: Collection) -> list[str]:
    """The titles of the studies that use it, even in an earlier revision, which someone may still be answering."""
    if collection.state != Collection.State.READY:
        return []
    revisions = Revision.objects.filter(study__team_id=collection.team_id).select_related("study").defer("data")
    return sorted({revision.study.title for revision in revisions if collection.name in revision.flow.collections})


@transaction.atomic
def delete(collection: Collection, actor: Any) -> None:
    collection.refresh_from_db(from_queryset=Collection.objects.select_for_update())
    if jobs.state_of("collection", collection).running:
        raise Refusal("The collection is being read. Delete it when that has finished.")
    if titles := studies_using(collection):
        raise Refusal(f"The study '{titles[0]}' uses this collection. Delete that study first.")
    AuditEntry.record(collection.team, actor, f"Deleted the search collection '{collection}'.")
    transaction.on_commit(partial(shutil.rmtree, collection.folder, ignore_errors=True))
    collection.delete()
