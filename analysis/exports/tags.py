"""The column that gives a comment's tags, beside the column of its text."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from analysis.comments.questions import text_questions
from surveys import columns
from surveys.definitions.kinds.field import Column
from surveys.models import Study


def tag_column(study: Study, key: str, levels: Mapping[str, str]) -> Iterator[tuple[Column, Callable[[Any], Any]]]:
    """The column and how to read it from a row. A question has none until one of its comments is tagged."""
    if key not in text_questions(study):
        return
    by_position, by_levels = defaultdict(list), defaultdict(list)
    tags = study.comment_tags.filter(comment__question=key)
    for pk, block, own, name in tags.values_list("comment__response", "comment__block", "comment__levels", "name"):
        by_position[pk, block].append(name)
        if own == levels:
            by_levels[pk].append(name)

    def read(row: Any) -> str | None:
        in_block = row.part and by_position.get((row.pk, row.part[columns.POSITION]))
        return columns.SEPARATOR.join(in_block or by_levels.get(row.pk, ())) or None

    if by_position:
        label = f"Tags: {text_questions(study)[key].text}"
        yield Column(f"{key}_tags", label, note="The tags that researchers gave the comment.", publishable=False), read
