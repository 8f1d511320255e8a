"""From a team's two uploaded files to a collection that can be searched. Workers only: this loads pandas."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from surveys.models.interaction import Collection, Document
from surveys.records import first_repeat
from surveys.refusal import Refusal
from surveys.stimuli import collections, ranking
from surveys.stimuli.collections import Topic
from surveys.tables.table import read_table
from surveys.tables.words import letters, one_line, quoted

T = TypeVar("T")
_OPTION = re.compile(r"option(\d+|[a-z])?")
_LIKE_AN_OPTION = re.compile(r"option|choice|answer(\d+|[a-z])$")


def read_documents(source: Path | bytes) -> list[Document]:
    """A row each, with its `text` and usually a `title`."""
    table = read_table(source, ["text"], ["title"])
    if not 0 < len(table) <= collections.MAX_DOCUMENTS:
        raise Refusal(f"The file has {len(table):,} documents. Give from 1 to {collections.MAX_DOCUMENTS:,}.")
    documents: list[Document] = []
    for row, title, text in zip(table.index, table.get("title", [""] * len(table)), table["text"], strict=True):
        if not text:
            raise Refusal(f"Row {row} has no text. Fill it in, or delete the row.")
        if len(title) + len(text) > collections.MAX_DOCUMENT_CHARACTERS:
            raise Refusal(f"Row {row} has over {collections.MAX_DOCUMENT_CHARACTERS:,} characters. Split it.")
        heading = one_line(title)[:300] or f"Document {len(documents) + 1}"
        documents.append(Document(position=len(documents) + 1, title=heading, text=text.replace("\r\n", "\n")))
    return documents


def read_topics(source: Path | bytes) -> list[Topic]:
    """A row each, with its `question`, perhaps an `id`, and for a closed question `option 1`, `option 2` and so on."""
    table = read_table(source, ["question"], ["id", "topic", "option 1", "option 2"])
    if not 0 < len(table) <= collections.MAX_TOPICS:
        raise Refusal(f"The file has {len(table):,} topics. Give from 1 to {collections.MAX_TOPICS:,}.")
    offering = [column for column in table if _OPTION.fullmatch(letters(column))]
    offering.sort(key=lambda column: (len(letters(column)), letters(column)))
    if stray := [column for column in table if column not in offering and _LIKE_AN_OPTION.match(letters(column))]:
        raise Refusal(
            f"Replace the column {quoted(stray[0])} by one for each option: 'option 1', 'option 2' and so on."
        )
    topics: list[Topic] = []
    for row, cells in table.iterrows():
        name = cells.get("id") or cells.get("topic") or str(len(topics) + 1)
        options = [one_line(cells[column]) for column in offering if cells[column]]
        try:
            topics.append(Topic.parse({"id": name, "question": one_line(cells["question"]), "options": options}))
        except Refusal as refusal:
            raise Refusal(f"Row {row}: {refusal}.") from None
    if repeated := first_repeat([topic.id for topic in topics]):
        raise Refusal(f"The id {quoted(repeated)} is used twice. Give each topic its own.")
    return topics


def fill(collection: Collection) -> None:
    """Store the documents, topics and index. Safe to repeat until the collection is marked ready."""
    topics = _read(read_topics, collection, "topics")
    documents = _read(read_documents, collection, "documents")
    ranking.save(collection, documents)
    collection.documents.all().delete()
    for document in documents:
        document.collection = collection
    # A transaction for each batch, so that participants' answers are not kept waiting.
    for start in range(0, len(documents), 500):
        Document.objects.bulk_create(documents[start : start + 500])
    collection.size, collection.topics = len(documents), [topic.to_data() for topic in topics]


def _read(reader: Callable[[Path], T], collection: Collection, part: str) -> T:
    try:
        return reader(collection.folder / part)
    except Refusal as refusal:
        raise Refusal(f"In the {part} file: {refusal}") from None
