"""Imports that may hold people whom a shared view has already counted under other ids.

Undoing an import deletes whatever could recognise its people. A corrected file would bring them back as newcomers, and
the old view taken from the new would give the rows that differ. So it stays out of shared views.
"""

from analysis.models.results import SharedView
from surveys.models import ImportBatch, Study


def standing(study: Study) -> dict[int, set[int]]:
    """By the id of each import that is in force: the responses that it stored or added answers to."""
    return {
        batch.pk: {*batch.responses.values_list("pk", flat=True), *map(int, batch.extended)}
        for batch in study.imports.filter(state=ImportBatch.State.DONE).only("study", "extended")
    }


def suspects(seen: list[int], in_force: set[int]) -> set[int]:
    """Of the imports in force, those that may repeat one that was seen and then undone."""
    return in_force - set(seen) if set(seen) - in_force else set()


def withheld(study: Study) -> list[str]:
    """The names of the files that the study's shared view leaves out."""
    seen = SharedView.objects.filter(study=study, seen=True).values_list("imports", flat=True).last() or []
    names = dict(study.imports.filter(state=ImportBatch.State.DONE).values_list("pk", "name"))
    return [names[pk] for pk in sorted(suspects(seen, set(names)))]
