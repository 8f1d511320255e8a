"""Where comments go, and that an erasure reaches every one of those places."""

import csv
import io
import zipfile

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from pypdf import PdfReader

from analysis.comments import curating, finding, joining
from analysis.exports import delivery, files
from analysis.exports.dataset import Choices
from analysis.reports.document import Document, Fix, Fixes, Section, Verdict
from analysis.runs import links, runs
from analysis.runs.scoring import score_study
from surveys.fieldwork import withdrawal
from surveys.fieldwork.recording import Entry, record
from surveys.importing import batches
from surveys.models import Block, Role
from tests.analysis.comments.writers import CLEAR, NOTE, commented_study, write
from tests.analysis.reports.reading import blocks, table
from tests.factories import add_responses, make_member, make_study
from tests.publishing import preview, publish
from tests.worker import do_jobs

CHOSEN, UNCHOSEN = "Chosenwords on why it refused.", "Unchosenwords on what is missing."


@pytest.fixture
def study(team):
    study = commented_study(team, groups=["Staff", "Guests"])
    record(study, [Entry({"why": 1 + n % 2, "next": 5 - n % 3, "lost": 1 + n // 5}) for n in range(10)], "api")
    groups = study.revision.flow.group_ids
    chosen = write(study, CHOSEN, {"group_id": groups["Staff"]}, why=1)
    curating.change(chosen, "test", add_tags=["Secrettag"], quoted=True)
    write(study, UNCHOSEN, {"group_id": groups["Guests"]}, why=2)
    return study


def text_of(content):
    if content.startswith(b"%PDF"):
        return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages).split())
    if zipfile.is_zipfile(io.BytesIO(content)):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return " ".join(text_of(archive.read(name)) for name in archive.namelist())
    return content.decode(errors="replace")


def downloaded(study, user, name, **choices):
    found = delivery.fetch(study, name, user, Choices(**choices))
    if not isinstance(found, delivery.Delivery):
        do_jobs("download")
        found = delivery.collect(found, user)
    with found.content:
        return text_of(found.content.read())


def words(text):
    return {word for word in ("Chosenwords", "Unchosenwords", "Secrettag") if word in text}


def test_researchers_get_every_comment_and_others_only_the_quotes(team, study, owner, client):
    everything, viewer = {"Chosenwords", "Unchosenwords", "Secrettag"}, make_member(team, Role.VIEWER)
    run, link = runs.up_to_date(study), links.share(study, "Board", 7, owner)
    runs.pin(run, True, owner)
    published = publish(study, run)
    for name in ("report.pdf", "report.html", "tables.xlsx"):
        assert words(downloaded(study, owner, name)) == everything, name
        assert words(downloaded(study, viewer, name)) == {"Chosenwords"}, name
    assert words(downloaded(study, owner, "supplement.zip")) == set()
    assert words(downloaded(study, owner, "report.html", filter="is.stakeholder_group=Guests")) == {"Unchosenwords"}

    def under_items(snapshot):
        fixes = (fix for block in blocks(runs.document_of(snapshot), Fixes) for fix in block.fixes)
        return {fix.item: [quote.text for quote in fix.quotes] for fix in fixes if fix.quotes}

    assert (under_items(run), under_items(published)) == ({"why": [CHOSEN, UNCHOSEN]}, {})

    # A new quote waits for the next publication, and a later response is no part of an earlier run.
    curating.change(study.comments.get(text=UNCHOSEN), "test", quoted=True)
    write(study, "Laterwords", {"finished_at": run.created_at.replace(year=2020)})
    client.force_login(viewer)
    pages = (link.address, f"/admin/studies/{study.pk}/results/")
    assert [words(client.get(page).text) for page in pages] == [{"Chosenwords"}] * 2
    assert list(table(runs.document_of(run), "Anything else?")) == [CHOSEN, UNCHOSEN]
    draft = preview(study, run)
    assert draft.quotes.count() == 2

    curating.change(study.comments.get(text=UNCHOSEN), "test", quoted=False)
    withdrawal.erase(study.comments.get(text=CHOSEN).response.participant, "test")
    assert [words(client.get(page).text) for page in pages] == [set()] * 2
    assert [words(runs.document_of(each).model_dump_json()) for each in (draft, run)] == [set(), {"Unchosenwords"}]
    stored = str([list(model._base_manager.values()) for model in apps.get_models()])
    assert "Chosenwords" not in stored and "chosenwords on why" not in stored and not study.downloads.exists()


def test_undoing_an_import_takes_its_quote_out_of_the_published_report(team, owner):
    study = commented_study(team)
    add_responses(study, 6)
    batch = batches.upload(study, ContentFile(f"why,next,lost,note\n1,5,3,{CHOSEN}\n", "a.csv"), owner, confirmed=True)
    do_jobs("import")
    score_study(study.pk)
    curating.change(study.comments.get(), "test", quoted=True)
    published = publish(study)
    assert words(runs.document_of(published).model_dump_json()) == {"Chosenwords"}
    batches.undo(batch, owner)
    assert words(runs.document_of(published).model_dump_json()) == set()


def test_a_report_lists_the_quotes_and_then_the_newest_and_says_how_many(study, monkeypatch):
    monkeypatch.setattr(joining, "MOST_LISTED", 2)
    write(study, "Newest")
    empty = Document(title="Report", date="2027-01-04", sections=())
    document = joining.with_comments(empty, study, finding.comments_of(study))
    assert list(table(document, "Anything else?")) == [CHOSEN, "Newest"]
    assert document.sections[0].blocks[0].text.startswith("These are 2 of 3 comments")


def test_tags_stand_beside_their_comment_in_the_data(team, tmp_path):
    variables = {"style": {"levels": ["plain", "long"], "within": True}}
    steps = [
        {"repeat": "style", "steps": [{"ask": {"instrument": CLEAR, "questions": [NOTE]}}]},
        {"ask": {"questions": [NOTE | {"id": "overall"}]}},
    ]
    study = make_study(team, conditions=[], questionnaires=[], variables=variables, steps=steps)
    levels = enumerate(("long", "plain"), 1)
    own = [Block(position=at, levels={"style": level}, answers={"note": level}) for at, level in levels]
    record(study, [Entry({"overall": "Mixed"}, blocks=own)], "api")
    score_study(study.pk)
    for text, tags in {"long": ["length", "=detail"], "Mixed": ["general"]}.items():
        curating.change(study.comments.get(text=text), "test", add_tags=tags)

    def tags_in(name):
        files.write(study, files.OFFERS[name], Choices(), tmp_path / name)
        rows = csv.DictReader(io.StringIO((tmp_path / name).read_text("utf-8-sig")))
        return [{column: cell for column, cell in row.items() if "_tags" in column and cell} for row in rows]

    both = "'=detail; length"
    assert tags_in("data.csv") == [{"note_tags_long": both, "overall_tags": "general"}]
    assert tags_in("blocks.csv") == [{"note_tags": both, "overall_tags": "general"}, {"overall_tags": "general"}]


@pytest.mark.parametrize("within", [False, True])
def test_what_to_fix_in_a_version_has_only_that_versions_words(team, within):
    page = {"ask": {"instrument": CLEAR, "questions": [NOTE]}}
    design = {"variables": {"release": {"levels": ["1.0", "2.0"], "within": True}}} if within else {}
    steps = [{"repeat": "release", "steps": [page]} if within else page]
    study = commented_study(team, questionnaires=[], steps=steps, system={"name": "Loans", "version": "1.0"}, **design)
    for version in (study.system_version, study.system_version.system.versions.create(name="2.0")):
        answers = {"why": 1, "note": f"What was wrong in {version.name}."}
        block = Block(position=1, levels={"release": version.name}, answers=answers)
        entry, fields = (
            (Entry({}, blocks=[block]), {}) if within else (Entry(answers), {"system_version_id": version.pk})
        )
        record(study, [entry], "api", **fields)
    score_study(study.pk)
    fix = Fix(instrument="clear", item="why", version="2.0", text="Why", verdict=Verdict(text="Weak"), detail="")
    section = Section(key="summary", title="", part="summary", blocks=(Fixes(title="", fixes=(fix,)),))
    document = Document(title="Report", date="2027-01-04", sections=(section,))
    [joined] = blocks(joining.with_fix_quotes(document, study, finding.comments_of(study)), Fixes)
    assert [quote.text for quote in joined.fixes[0].quotes] == ["What was wrong in 2.0."]
