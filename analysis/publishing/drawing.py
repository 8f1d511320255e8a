"""Drawing a preview from a run. Importing this loads the scientific stack."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db import transaction

from analysis.models.publications import Publication
from analysis.models.results import Run, VersionScores
from analysis.psychometrics.results.scores import ScoreSummary, Weak
from analysis.reports import allow_list, sharing
from analysis.reports.build import study_report
from analysis.reports.source import Source
from analysis.reports.subtraction import SMALLEST_GROUP, Reader, Tally
from analysis.runs import runs
from analysis.systems.context import in_context
from surveys.fieldwork.repeats import anyone_rated_again
from surveys.models import ImportBatch, Role
from surveys.refusal import Refusal

VERSIONS_HIDDEN = (
    "Not every version is shown apart, since that could reveal the answers of fewer than five people. "
    "A figure that names no version pools them all."
)


def draw(draft: Publication) -> None:
    study = draft.study
    run = (
        Run.objects.filter(study=study, number=draft.run_number).first() if draft.run_number else runs.up_to_date(study)
    )
    if not run:
        raise Refusal(f"Run {draft.run_number} is no longer kept.")
    earlier = list(study.publications.filter(opened=True).defer("document_data").order_by("pk"))
    corrected = study.imports.filter(state=ImportBatch.State.UNDONE).exists()
    reader = Reader(corrections=corrected or anyone_rated_again(study))
    for each in earlier:
        _remember(reader, each)
    source = sharing.shareable(run.source, reader)
    versions = list(_shareable_versions(run, source, reader))
    source = in_context(source, study, versions, Role.VIEWER)
    if _hides_a_version(run, versions):
        cover = source.cover.model_copy(update={"notices": (*source.cover.notices, VERSIONS_HIDDEN)})
        source = source.model_copy(update={"cover": cover})
    document = study_report(source)
    drawn = {
        "run_number": run.number,
        "checked_against": [each.pk for each in earlier],
        "fingerprint": run.fingerprint,
        "people": run.people,
        "figures": document.leading_figures,
        "source_data": source.model_dump_json(),
        "document_data": document.model_dump_json(),
        "versions_data": json.dumps([each.model_dump(mode="json") for each in versions]),
    }
    with transaction.atomic():
        # A second worker that drew the same preview must not change it under the researcher's eyes.
        if Publication.objects.filter(pk=draft.pk, fingerprint="").update(**drawn):
            draft.quotes.set(runs.comments_in(run).filter(quoted=True))


def _hides_a_version(run: Run, shown: list[VersionScores]) -> bool:
    rated = {each.version_id for each in run.versions}
    return len(rated) > 1 and rated != {each.version_id for each in shown}


def _by_instrument(versions: Iterable[VersionScores]) -> dict[str, dict[str, VersionScores]]:
    found: dict[str, dict[str, VersionScores]] = defaultdict(dict)
    for place, each in enumerate(versions):
        found[each.instrument][f"{each.version_id} {place}"] = each
    return found


def _remember(reader: Reader, earlier: Publication) -> None:
    sharing.remember(reader, earlier.source)
    for instrument, versions in _by_instrument(earlier.versions).items():
        if whole := sharing.everyone(earlier.source, instrument):
            reader.read(whole, {name: Tally.of(each.scores) for name, each in versions.items() if not each.gains})
        for each in versions.values():
            reader.read(Tally.of(each.scores), {name: Tally.of(group) for name, group in each.groups.items()})


def _without_groups(paired: VersionScores) -> VersionScores:
    scores = sharing.without_sampled_items(allow_list.listed(paired.scores))
    hidden: dict[str, object] = {} if scores.items else {"items": {}}
    gains = {version_id: {"": own[""].model_copy(update=hidden)} for version_id, own in paired.gains.items()}
    return _showing(paired, scores).model_copy(update={"groups": {}, "gains": gains})


def _showing(version: VersionScores, scores: ScoreSummary) -> VersionScores:
    """An item that is hidden is not named as weak either."""
    weak = version.weak if scores.items else Weak(dimensions=version.weak.dimensions)
    return version.model_copy(update={"scores": scores, "weak": weak})


def _rated_again_by_few(versions: Iterable[VersionScores]) -> set[int]:
    """The versions add up to the total and the ratings that it lacks. However many those are, one person may have
    given them all, and a tally cannot tell. So unless five people are known to share them, their versions are hidden.
    """
    shared = [(earlier, gains[""].overall.n) for each in versions for earlier, gains in each.overlaps.items()]
    return set() if any(people >= SMALLEST_GROUP for _, people in shared) else {earlier for earlier, _ in shared}


def _shareable_versions(run: Run, shown: Source, reader: Reader) -> Iterator[VersionScores]:
    """For trends. System versions are one more way to group people, which is never crossed with stakeholder groups."""
    for instrument, versions in _by_instrument(run.versions).items():
        if not sharing.everyone(shown, instrument) or not (whole := sharing.everyone(run.source, instrument)):
            continue
        if any(each.gains for each in versions.values()):
            # The same people rated them all, so they are as safe as the effects that compare them.
            if any(scale.results.effects for scale in shown.scales if scale.instrument.name == instrument):
                yield from map(_without_groups, versions.values())
            continue
        hidden = _rated_again_by_few(versions.values())
        scores = {
            name: allow_list.listed(each.scores) for name, each in versions.items() if each.version_id not in hidden
        }
        for name, safe in sharing.shown_groups(reader, whole, scores).items():
            groups = versions[name].groups if len(versions) == 1 else {}
            groups = sharing.shown_groups(reader, Tally.of(scores[name]), allow_list.listed(groups))
            yield _showing(versions[name], safe).model_copy(update={"groups": groups, "overlaps": {}})
