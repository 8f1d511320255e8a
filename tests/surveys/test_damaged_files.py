"""Every reader either reads a damaged file or refuses it in words. Any other exception fails these tests."""

import copy
import io
import struct
import zipfile
from contextlib import suppress

import pytest
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st
from rest_framework.exceptions import APIException

from analysis.psychometrics import model_syntax
from analysis.systems import exchange
from surveys.api.bodies import read_json
from surveys.definitions import markdown
from surveys.fieldwork.reconciliation import read_submissions
from surveys.importing.options import Options
from surveys.importing.reader import preview_responses
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument
from surveys.records import read_yaml, write_yaml
from surveys.refusal import Refusal
from surveys.stimuli.reading import read_documents, read_topics
from surveys.studies import case_tables, files, templates, uploads
from tests.factories import read_study
from tests.surveys.importing.files import PAIR, XEQ

ODD = [
    *("", " ", "-", "0", "-1", "1.5", "1e999", "nan", "inf", "9" * 5000, "²", "٣", "ß", "İ", "\ufeff", "😀"),
    *("\0", "\r", "\n", "\t", '"', "'", ",", ";", ":", "|", "{", "[", "]", "*a", "&a ", "!!x ", "? ", "\\", "\\ud800"),
]
NOISE = st.sampled_from(ODD).map(str.encode) | st.binary(max_size=4)


@st.composite
def damaged(draw, original):
    """With a few stretches replaced by noise, or by another part of the file."""
    data = original.encode() if isinstance(original, str) else original
    for _ in range(draw(st.integers(1, 3))):
        at, length, other = draw(st.integers(0, len(data))), draw(st.integers(0, 8)), draw(st.integers(0, len(data)))
        data = data[:at] + draw(NOISE | st.just(data[other : other + 20])) + data[at + length :]
    return data


@st.composite
def miswritten(draw, original):
    """A definition in which a few values are missing, odd, or another of its values."""
    data = copy.deepcopy(original)
    for _ in range(draw(st.integers(1, 3))):
        holder, key = draw(st.sampled_from(places := list(places_in(data))))
        other = st.sampled_from(places).map(lambda place: copy.deepcopy(place[0][place[1]]))
        holder[key] = draw(st.sampled_from(ODD) | other | st.builds(list) | st.builds(dict) | st.none())
        if holder[key] is None:
            del holder[key]
    return data


def places_in(data):
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from places_in(data[key])


def box(kind, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), kind) + b"".join(parts)


def video(*more):
    codec = box(b"stsd", bytes(8), box(b"avc1", bytes(78), box(b"avcC", b"\x01\x42")))
    track = box(b"trak", box(b"mdia", box(b"hdlr", bytes(8), b"vide"), box(b"minf", box(b"stbl", codec))))
    return box(b"ftyp", b"mp42", bytes(4), b"mp42isom") + box(b"moov", track, box(b"udta", b"T"), *more) + box(b"mdat")


def zipped(content=b"image", method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("in/a.png"), content, method)
    return file.getvalue()


class Unchecked:
    """Stands in for the process that checks images, since only the ZIP around them is damaged here."""

    def call(self, _function, content, **_):
        return content, ".png"


def unzip(data):
    with case_tables.images_in_zip(io.BytesIO(data)) as images:
        return case_tables._vetted(images, "a.png", 2, "image", Unchecked())


def answers(data):
    return preview_responses(data, [PAIR], Options(), for_study=True)


READERS = {
    "answers": (answers, "id,wave,group,a1,a2,duration\np1,1,A,1,Agree,30\np1,2,A,2 - Disagree,5,1:20\np2,1,B,3,,9\n"),
    "long answers": (answers, "participant;item;response\np1;a1;1\np1;a2;2\np2;a1;3\np2;a2;4\n"),
    "jsPsych": (answers, 'trial_type,trial_index,response\nsurvey-likert,0,"{""a1"":1,""a2"":[2]}"\nhtml,1,x\n'),
    "UTF-16": (answers, 'a1\ta2\tnote\r\n1\t2\t"é\n"\r\n'.encode("utf-16")),
    "cases": (
        lambda data: case_tables.Sheet(io.BytesIO(data)),
        "case,text,option 1,option 2,correct,advice,text (de)\nA,Lend?,Yes,No,yes,No,Leihen?\nB,Price?,,,1.5,2,\n",
    ),
    "Prolific": (read_submissions, "Submission id,Participant id,Status,Completion code\ns1,p1,TIMED-OUT,NOCODE\n"),
    "documents": (read_documents, 'title,text\nOne,"Two\nlines"\n,Three\n'),
    "topics": (read_topics, "id,question,option 1,option 2\nt1,Why?,Yes,No\nt2,How?,,\n"),
    "benchmark": (exchange._read, "system,instrument,n,overall\nHelper,sus,1.200,71.5\nOther,sus,,60\n"),
    "instrument": (Instrument.from_yaml, "name: A\nscale: &a {1: No, 2: Yes}\nitems:\n- {id: a, text: B, scale: *a}\n"),
    "JSON": (read_json, '{"answers": {"a1": 1, "b": ["x", 2.5, null]}, "id": "\\u00e9"}'),
    "Markdown": (
        lambda data: markdown.as_html(data.decode("latin-1")),
        "# A\n> [b][c]\n\na|b\n-|-\n1|2\n\n[c]: /d 'e'",
    ),
    "model": (
        lambda data: model_syntax.parse(data.decode("latin-1"), XEQ),
        "A =~ xeq_1 + 0.5*xeq_2 + NA*xeq_3\nB =~ xeq_4 + xeq_5 + xeq_6 # b\nxeq_1 ~~ xeq_2; A ~~ 0*B",
    ),
    "captions": (lambda data: uploads.vet("captions", ContentFile(data)), "1\n00:00:01,000 --> 00:02.000 line:0\nHi\n"),
    "video": (lambda data: uploads.vet("video", ContentFile(data)).close(), video()),
    "ZIP": (unzip, zipped()),
}


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused(name):
    read, original = READERS[name]
    read(original.encode() if isinstance(original, str) else original)

    @given(damaged(original))
    def check(data):
        with suppress(Refusal, APIException):
            read(data)

    check()


@given(st.sampled_from(["rtlx", "sse"]).flatmap(lambda name: miswritten(catalogue.builtin(name).to_data())))
def test_an_instrument_is_refused_or_can_be_written_and_read_again(data):
    try:
        instrument = Instrument.parse(data)
    except Refusal:
        return
    assert Instrument.from_yaml(instrument.to_yaml()) == instrument


def test_a_study_file_is_refused_or_can_be_written_and_read_again(team):
    originals = [read_yaml(path.read_bytes()) for path in sorted(templates.FOLDER.glob("*.yaml"))]
    originals = [data for data in originals if "trials" not in str(data)]

    @given(st.sampled_from(originals).flatmap(miswritten))
    def check(data):
        try:
            definition, _ = files.read_upload(write_yaml(data), team)
        except Refusal:
            return
        assert read_study(definition.to_yaml(), team).to_data() == definition.to_data()

    check()
