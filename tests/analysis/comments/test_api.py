import pytest

from tests.analysis.comments.writers import commented_study, write
from tests.program import faults, refusal


@pytest.fixture
def study(team):
    return commented_study(team, groups=["Staff", "Guests"], system={"name": "Loans", "version": "2.0"})


def test_a_program_searches_tags_quotes_and_counts(study, program):
    comment = write(study, "Too SLOW", {"group_id": study.revision.flow.group_ids["Staff"]}, why=1)
    write(study, "Slow, but good")
    here = f"studies/{study.slug}/comments/"
    for _ in range(2):
        changed = program.send("PATCH", f"{here}{comment.pk}/", {"add_tags": ["speed", "old"], "quoted": True})
    changed = program.send("PATCH", f"{here}{comment.pk}/", {"remove_tags": ["OLD"]}).json()
    assert changed.pop("finished_at")
    assert changed == {
        **{"id": comment.pk, "text": "Too SLOW", "question": "note", "tags": ["speed"], "quoted": True},
        **{"score": 3, "rated_low": ["why"], "levels": {}, "response": comment.response_id, "included": True},
        **{"participant": comment.response.participant.label, "group": "Staff", "condition": None, "version": "2.0"},
    }

    def found(**query):
        return [each["text"] for each in program.get(here, **query).json()["results"]]

    assert found(search="slow") == ["Too SLOW", "Slow, but good"]
    narrowings = {
        "max_score": 3.5,
        "low": "why",
        "tag": "speed",
        "show": "quoted",
        "filter": "is.stakeholder_group=Staff",
    }
    assert [found(**{name: value}) for name, value in narrowings.items()] == [["Too SLOW"]] * 5
    assert program.get(f"{here}tags/").json() == [{"name": "speed", "comments": 1, "score": 3}]


def test_a_mistake_is_refused_and_never_widens_the_search(study, program):
    here = f"studies/{study.slug}/comments/"
    for name, value in {"low": "gone", "question": "gone", "min_score": "nan", "tags": "speed"}.items():
        assert list(faults(program.get(here, **{name: value}))) == [name]
    for wrong in ("is.stakeholder_group=Gone", "stakeholder_group=Staff"):
        assert refusal(program.get(here, filter=wrong)) == (422, "refused")
    comment = write(study, "Slow")
    assert refusal(program.send("PATCH", f"{here}{comment.pk}/", {"add_tags": ["fine", "a;b"]})) == (422, "refused")
    assert comment.tag_names == []
