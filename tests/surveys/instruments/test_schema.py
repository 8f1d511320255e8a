import pytest

from surveys.instruments.catalogue import builtin, find, names
from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal

HEAD = "name: Mine\nscale: {0: No, 1: Yes}\n"


def test_scalars_stay_text():
    instrument = Instrument.from_yaml(HEAD + "items: [{id: 0123456, text: null, reverse: yes}]")
    assert instrument.scale == {0: "No", 1: "Yes"}
    assert [(item.id, item.text, item.reverse) for item in instrument.items] == [("0123456", "null", True)]


def test_a_question_needs_no_quotes():
    source = HEAD + "items: [{id: a, text: Was it clear?}]"
    for saved in (source, source.encode("utf-8-sig"), source.replace("\n", "\r\n").encode("utf-16")):
        assert Instrument.from_yaml(saved).items[0].text == "Was it clear?"


@pytest.mark.parametrize("name", names())
def test_yaml_round_trip(name):
    assert Instrument.from_yaml(builtin(name).to_yaml()) == builtin(name)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (HEAD + "name: Again\nitems: [{id: a, text: A}]", "Line 3: 'name' is given twice"),
        (HEAD + "items: [{id: a, text: A}, {id: A, text: B}]", "'A' is used twice"),
        (HEAD + "items: [{id: Wave, text: A}]", "export's own columns"),
        (HEAD + "items: [{id: mine_score, text: A}]", "export's own columns"),
        (HEAD + "items: [{id: a, text: A, revrse: true}]", "entry 1 > revrse: this is not a known setting"),
        (HEAD + "items: [{id: a, text: A, scale: {7: Far}}]", "7 has a label"),
        (HEAD + "items: [{id: a, text: A}]\nopposite_pairs: [[a, b]]", "no item 'b'"),
        (HEAD + "items: [{id: a, text: A, weight: nan}]", "must be a number"),
        (HEAD + "items: [", "not valid YAML"),
        ("[" * 1_000_000, "nest"),
        ("name: Café".encode("cp1252"), "UTF-8"),
        ("", "name: value"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_faults_are_named(source, cause):
    with pytest.raises(Refusal, match=cause):
        Instrument.from_yaml(source)


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(Refusal, match=r"sse, sus, .*xeq"):
        find("xqe")
