"""Putting comments into a report as it is drawn. No stored report holds one, so an erasure need not look there."""

from collections.abc import Callable, Iterator, Sequence

from django.db.models import QuerySet
from django.db.models.lookups import In

from analysis.comments import finding
from analysis.comments.questions import comment_questions, score_name, wording_for
from analysis.filters.stored_answers import TextOf
from analysis.models.comments import Comment
from analysis.models.publications import Publication
from analysis.reports.document import (
    SCORE_PARTS,
    Block,
    Cell,
    Document,
    Fixes,
    Number,
    Paragraph,
    Point,
    Points,
    Quote,
    Section,
    Table,
)
from surveys.models import Study, SystemVersion
from surveys.sentences import counted
from surveys.studies.setup import setup_of

MOST_LISTED = 200
PER_FIX = 2
LONGEST_UNDER_A_FIX, LONGEST_LISTED = 200, 1000
_ROOM_ON_PAGE_ONE = 900
"""In characters of quotes."""


def with_fix_quotes(document: Document, study: Study, comments: QuerySet[Comment]) -> Document:
    """For researchers: under each thing to fix, words of people who rated it low."""
    if not comment_questions(study):
        return document

    def filled(block: Fixes) -> list[Block]:
        among = {fix.item: _of_version(comments, study, fix.version) for fix in block.fixes}
        clear = [fix.item for fix in block.fixes if fix.verdict.tone == "poor"]
        quotes = {
            key: tuple(Quote(text=_cut(each.text, LONGEST_UNDER_A_FIX)) for each in found)
            for key, found in finding.about_items(study, among, PER_FIX, clear).items()
        }
        fixes = tuple(fix.model_copy(update={"quotes": quotes[fix.item]}) for fix in block.fixes)
        return [block.model_copy(update={"fixes": fixes})]

    return _with_fixes_as(document, filled)


def with_comments(document: Document, study: Study, comments: QuerySet[Comment]) -> Document:
    """The full report, for researchers: words under each thing to fix, and a list of the comments after the scores."""
    if not (total := comments.count()):
        return document
    section = Section(key="comments", title="Comments", part="scores", blocks=tuple(_listed(study, comments, total)))
    return _inserted(with_fix_quotes(document, study, comments), section, after=SCORE_PARTS)


def with_quotes(publication: Publication) -> Document:
    """A published report. Its quotes stand by themselves, in alphabetical order.

    A colleague may know who wrote one. So none stands under an item, or beside a score, group or date: each of those
    would tell more about the writer than the words that the researcher chose.
    """
    study = publication.study
    quotes = publication.quotes.filter(quoted=True, question__in=comment_questions(study)).select_related("response")
    by_question: dict[str, list[str]] = {}
    for each in sorted(quotes, key=lambda each: each.searchable):
        by_question.setdefault(wording_for(each), []).append(f"“{each.text}”")
    document, title = publication.document, "In their own words"
    if not by_question:
        return document
    points = tuple(Point(lead="We asked", text=asked, entries=tuple(said)) for asked, said in by_question.items())
    note = Paragraph(text="A researcher chose these quotes. They need not be typical.", small=True)
    if sum(len(each.text) for each in quotes) <= _ROOM_ON_PAGE_ONE:
        on_page_one = _with_fixes_as(document, lambda fixes: [fixes, Points(title=title, points=points), note])
        if on_page_one != document:
            return on_page_one
    section = Section(key="quotes", title=title, part="scores", blocks=(Points(points=points), note))
    return _inserted(document, section, after=("summary",))


def _with_fixes_as(document: Document, replace: Callable[[Fixes], list[Block]]) -> Document:
    def changed(section: Section) -> Section:
        blocks = (new for old in section.blocks for new in (replace(old) if isinstance(old, Fixes) else [old]))
        return section.model_copy(update={"blocks": tuple(blocks)})

    return document.model_copy(update={"sections": tuple(map(changed, document.sections))})


def _inserted(document: Document, section: Section, after: tuple[str, ...]) -> Document:
    sections = document.sections
    place = max((place for place, each in enumerate(sections, 1) if each.part in after), default=0)
    return document.model_copy(update={"sections": (*sections[:place], section, *sections[place:])})


def _of_version(comments: QuerySet[Comment], study: Study, name: str) -> QuerySet[Comment]:
    if not name:
        return comments
    versions = SystemVersion.objects.filter(system__team=study.team_id).select_related("system")
    named = [each for each in versions if name in (each.name, str(each))]
    # Where each person rates several versions, a block's level names the version.
    for variable in setup_of(study).flow.variables:
        if variable.within and (levels := [each.name for each in named if each.name in variable.levels]):
            return comments.filter(In(TextOf("levels", variable.name), levels))
    return comments.filter(response__system_version__in=named)


def _listed(study: Study, comments: QuerySet[Comment], total: int) -> Iterator[Block]:
    shown = list(finding.in_full(comments.order_by("-quoted", *finding.ORDERS["newest"])[:MOST_LISTED]))
    score = score_name(study)
    if total > len(shown):
        extent = f"These are {len(shown)} of {total:,} comments: the quoted ones, then the newest. The data hold all."
    else:
        extent = f"{counted(total, 'comment')} in all. A report lists up to {MOST_LISTED}."
    yield Paragraph(text=f"{extent} They may identify people, so take care whom you send this report.", small=True)
    if tags := finding.count_tags(study, comments):
        rows = [(each.name, Number(value=each.comments, decimals=0), _score(each.score)) for each in tags]
        yield _table("Comments by tag", ("Tag", "Comments", "Mean score"), rows)
    by_question: dict[str, list[Comment]] = {}
    for each in sorted(shown, key=lambda each: (each.score is None, each.score)):
        by_question.setdefault(wording_for(each), []).append(each)
    for asked, own in by_question.items():
        cells = [
            (_cut(each.text, LONGEST_LISTED), _score(each.score), ", ".join(each.circumstances), _marks(each))
            for each in own
        ]
        yield _table(asked, ("Comment", score, "From", "Tags"), cells)


def _table(title: str, columns: tuple[str, ...], rows: Sequence[tuple[Cell, ...]]) -> Table:
    """Without the columns that are empty."""
    kept = [place for place in range(len(columns)) if any(row[place] for row in rows)]
    cells = tuple(tuple(row[place] for place in kept) for row in rows)
    return Table(title=title, columns=tuple(columns[place] for place in kept), rows=cells)


def _score(value: float | None) -> Number | None:
    return None if value is None else Number(value=value, style="score")


def _marks(comment: Comment) -> str:
    return ", ".join(comment.tag_names + ["(quoted)"] * comment.quoted)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
