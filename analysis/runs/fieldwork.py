"""What a report says of a study beside its answers: the cover, and how many people got how far."""

from collections import Counter
from typing import Any

from django.utils import timezone

from analysis.reports.source import Cover, DropOut, Flow
from surveys.fieldwork.careless import REASONS
from surveys.fieldwork.progress import Progress, progress
from surveys.fieldwork.repeats import one_each
from surveys.models import Study, SystemVersion
from surveys.models.systems import in_release_order
from surveys.sentences import listed

WITHDREW = "Withdrew"


def cover(study: Study, versions: list[int] | None = None) -> Cover:
    """The report's cover. It names the system versions that people rated, whatever the study rates now."""
    counted: Any = study.responses.filter(kind=study.main_kind, included=True).values("system_version")
    rated = SystemVersion.objects.filter(pk__in=counted if versions is None else versions).select_related("system")
    names = [str(each) for each in in_release_order(rated)] if study.team.systems.exists() else []
    subtitle = " · ".join(filter(None, (str(study.team), listed(names, 3))))
    return Cover(title=study.title, subtitle=subtitle, date=timezone.localdate(), simulated=study.simulated)


def flow(study: Study) -> Flow:
    total, by_condition = progress(study)
    stages = {
        "Screened out": total.screened_out,
        "Turned away: study full": total.study_full,
        "Failed the quiz": total.failed_quiz,
        "Ran out of time": total.timed_out,
        # A stored report cannot know when someone who is still answering gives up.
        "Not finished": total.in_progress + total.dropped_out,
        WITHDREW: total.withdrawn,
    }
    flagged = one_each(study.responses.filter(kind=study.main_kind, wave=1, included=True), study).filter(flagged=True)
    flags = Counter(rule for rules in flagged.values_list("flags", flat=True) for rule in rules)
    return Flow(
        stages={"Started": total.started, **{name: n for name, n in stages.items() if n}, "Finished": _finished(total)},
        exclusions={reason: total.excluded[reason] for reason in REASONS.values() if total.excluded[reason]},
        flags={reason: flags[rule] for rule, reason in REASONS.items() if flags[rule]},
        drop_out={name: DropOut(started=each.started, finished=_finished(each)) for name, each in by_condition.items()},
    )


def _finished(counts: Progress) -> int:
    return counts.analysed + counts.excluded.total()
