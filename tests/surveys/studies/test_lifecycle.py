import pytest

from surveys.models import Response, Study
from surveys.refusal import Refusal
from surveys.studies import files, history, lifecycle, storage
from tests.factories import TWO_CONDITIONS, add_responses, edit_study, make_study, make_team, read_study

EVERYTHING = """
slug: everything
title: Every setting
consent: |
  First line.
  Second line.
minutes: 12
system: {name: Loans, version: 2.10}
groups: [Staff, {name: Customers, cap: 40}]
conditions:
  - {name: No, polarity: none, group: Staff, weight: 2, stimulus: {text: Read this, minimum_seconds: 5}}
  - {name: P, polarity: Positive, domain: Loans, stimulus: {link: "https://example.org/demo", embed: true}}
screening: [{id: age, text: Age, kind: number, minimum: 18, group: Customers}]
quiz: [{id: topic, text: Topic, options: [Yes, No], accept: [No], condition: P}]
questionnaires:
  - {instrument: sse, order: random, checks: [{id: swim, text: I swim to work.}, {id: pick, text: Pick 7., answer: 7}]}
  - {name: Mine, scale: {0: Never, 3: Often}, items: [{id: a1, text: I knew.}]}
  - {questions: [{id: remarks, text: Anything else, kind: text, optional: true}]}
  - sus
recruitment: {platform: Prolific, codes: {complete: 0123456}}
rules: {pattern: off}
retest: {waves: 2}
translations: {de: {title: Alles}}
"""


def test_a_study_file_survives_the_database_and_export(team):
    definition = read_study(EVERYTHING, team)
    study = lifecycle.create(team, definition, "test")
    assert storage.definition_of(study) == definition
    assert read_study(files.write_study(study), make_team("Elsewhere")) == definition
    assert (definition.recruitment.codes, study.system_version.name) == ({"complete": "0123456"}, "2.10")
    assert [condition.name for condition in study.conditions.all()] == ["No", "P"]


def test_a_response_keeps_the_wording_it_answered(study):
    [response] = add_responses(study, 1)
    edit_study(study, consent="New words.")
    stored = Response.objects.get()
    assert (stored.flow.consent, stored.answers) == ("We store your answers, and not your name.", response.answers)
    assert (study.revision.number, study.revision.flow.consent) == (2, "New words.")


def test_caps_weights_and_rules_make_no_revision(study):
    conditions = [each | {"weight": 3, "cap": 10, "polarity": ""} for each in TWO_CONDITIONS]
    edit_study(study, conditions=conditions, rules={"pattern": "exclude"}, allocation={"cap": 5})
    assert study.revisions.count() == 1


def test_a_removed_questionnaire_is_still_analysed(team):
    study = make_study(team, questionnaires=["xeq", "sus"])
    add_responses(study, 1)
    edit_study(study, questionnaires=["xeq-3d"])
    assert list(history.instruments(study)) == ["xeq", "sus", "xeq-3d"]


def test_an_answered_item_cannot_move_to_another_scale(team):
    study = make_study(team, questionnaires=["rtlx"])
    add_responses(study, 1)
    with pytest.raises(Refusal, match="from 0 to 20, so it cannot become a scale from 0 to 100"):
        edit_study(study, questionnaires=["rtlx-100"])


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ({"consent": ""}, "consent text"),
        ({"questionnaires": []}, "needs a questionnaire"),
        ({"questionnaires": ["xeq", "xeq-3d"]}, "'xeq_1' is used twice"),
        ({"questionnaires": ["xqe"]}, "no instrument 'xqe'"),
        ({"screening": [{"id": "Status", "text": "?", "kind": "text"}]}, "export's own columns"),
        ({"groups": ["A", "B"], "conditions": [{"name": "P", "group": "A"}]}, "No condition is open to the group 'B'"),
        ({"recruitment": {"platform": "prolific"}}, "completion code"),
        ({"recruitment": {"codes": {"complete": "C", "screened_out": "C"}}}, "must differ"),
        ({"conditions": [{"name": "P", "stimulus": {"link": "javascript:go()"}}]}, "https://"),
        ({"conditions": [{"name": "P", "stimulus": {"video": "stimuli/other.mp4"}}]}, "is not here"),
        (
            {"conditions": [{"name": "P", "stimulus": {"search_interface": "bars", "search_collection": "x"}}]},
            "collection 'x'",
        ),
        ({"analysis": {"factor_weights": {"Utilty": 2}}}, "not a dimension"),
    ],
)
def test_a_faulty_study_does_not_open(team, definition, cause):
    with pytest.raises(Refusal, match=cause):
        make_study(team, **definition)
    assert not Study.objects.filter(state="open").exists()


def test_a_duplicate_is_a_draft_without_responses_or_codes(team):
    study = make_study(team, slug="loans", recruitment={"platform": "prolific", "codes": {"complete": "C1"}})
    add_responses(study, 2)
    copy = lifecycle.duplicate(study, "test")
    assert (copy.slug, copy.state, copy.responses.count()) == ("loans-2", "draft", 0)
    assert copy.document["recruitment"] == {"platform": "prolific"}
    assert storage.definition_of(copy).steps == storage.definition_of(study).steps


def test_deleting_a_study_leaves_the_others(team, study):
    doomed = lifecycle.create(team, read_study(EVERYTHING, team), "test")
    add_responses(doomed, 2, condition="P", group="Staff")
    add_responses(study, 3)
    lifecycle.delete_study(doomed, "test")
    assert (list(Study.objects.all()), Response.objects.count()) == ([study], 3)


def test_a_file_may_define_its_own_instrument_under_a_name_that_was_built_in_later(team):
    own = {"scale": {1: "No", 2: "Yes"}, "items": [{"id": "a", "text": "Mine."}]}
    assert make_study(team, questionnaires=[own | {"name": "ati"}]).revision.flow.instruments["ati"].item_ids == ("a",)
    with pytest.raises(Refusal, match="name of a built-in"):
        make_study(team, questionnaires=[own | {"name": "xeq"}])
