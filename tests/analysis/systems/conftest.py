import pytest

from analysis.runs import runs
from tests.factories import add_responses, make_study


@pytest.fixture
def rate(team):
    """Run a study of one version of Quotes. Each group is given as (people, level)."""

    def rate(version, *, team=team, system="Quotes", groups=None, summarise=True, **definition):
        groups = groups or {"Sales staff": (8, 0.5)}
        study = make_study(
            team, conditions=[], groups=list(groups), system={"name": system, "version": version}, **definition
        )
        for place, (name, (people, level)) in enumerate(groups.items()):
            add_responses(study, people, group=name, level=level, seed=f"{version} {place} {people}")
        if summarise:
            runs.summary_up_to_date(study)
        return study

    return rate


@pytest.fixture
def no_charts(monkeypatch):
    """Drawing is most of a summary's cost, and these tests read its figures."""
    from analysis.reports import build, outline

    monkeypatch.setattr(build, "assemble", lambda cover, outlines, **_: outline.assemble(cover, outlines, charts=False))
