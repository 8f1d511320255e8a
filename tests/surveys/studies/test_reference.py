import re
from pathlib import Path

from surveys.definitions.shorthand import SHORT_KEYS
from surveys.definitions.study import StudyDefinition
from surveys.instruments import catalogue, schema
from surveys.records import read_yaml
from surveys.studies import files

REFERENCE = (Path(__file__).parents[3] / "docs" / "study-file.md").read_text(encoding="utf-8")


def test_the_reference_names_every_key_and_built_in_instrument():
    whole = StudyDefinition.model_json_schema()
    keys = {key for record in (whole, *whole["$defs"].values()) for key in record["properties"]}
    named = {word for code in re.findall(r"`([^`\n]+)`", REFERENCE) for word in re.findall(r"[\w-]+", code)}
    assert (keys | set(SHORT_KEYS) | set(catalogue.names())) - named == set()


def test_its_examples_load(team):
    study, more, steps, instrument = map(read_yaml, re.findall(r"```yaml\n(.*?)```", REFERENCE, re.DOTALL))
    assert list(files.parse_study(study | more, team).instruments) == ["sse"]
    del study["questionnaires"], study["conditions"]
    assert files.parse_study(study | steps, team).orders == 6
    assert schema.Instrument.parse(instrument).item_ids == ("a1", "a2")
