"""What was reworded while people were answering, with how many saw each wording."""

from collections.abc import Iterator

from analysis.reports import wording
from analysis.reports.document import Cell
from analysis.reports.outline import Piece
from analysis.reports.source import Source, Wording
from surveys.sentences import listed


def wordings(source: Source) -> Iterator[Piece]:
    by_id: dict[str, list[Wording]] = {}
    for each in source.wordings:
        by_id.setdefault(each.key, []).append(each)
    # Relabelling a scale changes all its items alike, and is told once.
    changes: dict[tuple[tuple[str, str, int, str], ...], list[str]] = {}
    for key, forms in by_id.items():
        texts, answers = len({each.text for each in forms}) > 1, len({each.answers for each in forms}) > 1
        meaning = "Same" if len({each.meaning for each in forms}) == 1 else "Changed"
        rows = tuple(
            (" — ".join([each.text] * texts + [each.answers] * answers), each.revisions, each.people, meaning)
            for each in reversed(forms)
        )
        changes.setdefault(rows, []).append(key)
    lines: list[list[Cell]] = [
        [listed(keys, 3), words, revisions.capitalize(), wording.count(people), meaning]
        for rows, keys in changes.items()
        for words, revisions, people, meaning in rows
    ]
    if lines:
        note = (
            "The researcher says whether a new wording keeps the meaning. If it does and the scoring is the same, the "
            "answers are analysed together, and other tables give the last wording. Otherwise they are reported apart."
        )
        yield wording.table("Each wording", ["Asked as", "Wording", "Shown in", "People", "Meaning"], lines, note)
