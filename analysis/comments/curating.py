"""What researchers do with comments: tag them, quote them, and say which questions hold them.

Each function states the outcome that is wanted, so a second click changes nothing.
"""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from analysis.comments.questions import text_questions
from analysis.models.comments import Comment, CommentTag
from surveys.models import AuditEntry, Response, Study
from surveys.models.short_transactions import batches, short_transaction
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.studies import lifecycle
from surveys.studies.setup import setup_of
from surveys.tables.words import folded, one_line

LONGEST_TAG = 40
MOST_TAGS = 200
"""Different ones, in a study."""
MOST_QUOTES = 100
GONE = "That comment is gone: its answers were erased, or its question no longer holds comments."


def tag_names(study: Study) -> list[str]:
    return sorted(study.comment_tags.values_list("name", flat=True).distinct(), key=folded)


def spelled(study: Study, name: str) -> str:
    """As the study already writes this tag, in whatever letter case it is given."""
    return next((each for each in tag_names(study) if folded(each) == folded(name)), one_line(name))


@transaction.atomic
def change(
    comment: Comment,
    actor: Any,
    *,
    add_tags: Iterable[str] = (),
    remove_tags: Iterable[str] = (),
    quoted: bool | None = None,
) -> None:
    """What is not named stays as it is, so two people can work on one comment."""
    _lock(stored := Comment.objects.filter(pk=comment.pk))
    if not stored.exists():
        raise Refusal(GONE)
    for name in remove_tags:
        comment.tags.filter(name=spelled(comment.study, name)).delete()
    for name in add_tags:
        comment.tags.get_or_create(study_id=comment.study_id, name=_checked(comment.study, name))
    if quoted is not None and stored.filter(quoted=not quoted).update(quoted=quoted):
        _note_quote(comment, quoted, actor)


def _note_quote(comment: Comment, quoted: bool, actor: Any) -> None:
    """A new quote waits for the next publication. One that is taken back leaves every publication at once."""
    if not quoted:
        comment.publications.clear()
    elif comment.study.comments.filter(quoted=True).count() > MOST_QUOTES:
        raise Refusal(f"A study can have {MOST_QUOTES} quotes. Stop quoting another comment first.")
    AuditEntry.record(comment.study, actor, f"{'Quoted' if quoted else 'Stopped quoting'} comment {comment.pk}.")


def tag_all(study: Study, comments: QuerySet[Comment], name: str, actor: Any) -> int:
    """Returns how many did not have the tag before."""
    name, added = _checked(study, name), 0
    for some in batches(comments.exclude(tags__name=name)):
        with short_transaction():
            _lock(some)
            tags = [CommentTag(study=study, comment_id=pk, name=name) for pk in some.values_list("pk", flat=True)]
            added += len(CommentTag.objects.bulk_create(tags, ignore_conflicts=True))
    if added:
        AuditEntry.record(study, actor, f"Tagged {counted(added, 'comment')} '{name}'.")
    return added


@transaction.atomic
def rename_tag(study: Study, old: str, new: str, actor: Any) -> str:
    """Under the name of another tag, the two become one. Returns the name that it has now."""
    old, new = spelled(study, old), _valid(new)
    new = new if folded(new) == folded(old) else spelled(study, new)
    tags = study.comment_tags.filter(name=old)
    if new != old and tags.exists():
        tags.filter(Exists(CommentTag.objects.filter(comment=OuterRef("comment"), name=new))).delete()
        tags.update(name=new)
        AuditEntry.record(study, actor, f"Renamed the tag '{old}' to '{new}'.")
    return new


@transaction.atomic
def remove_tag(study: Study, name: str, actor: Any) -> None:
    name = spelled(study, name)
    if removed := study.comment_tags.filter(name=name).delete()[0]:
        AuditEntry.record(study, actor, f"Removed the tag '{name}' from {counted(removed, 'comment')}.")


@transaction.atomic
def choose_questions(study: Study, wanted: Collection[str], among: Collection[str], actor: Any) -> None:
    """Of the text questions `among` which the researcher chose, only those `wanted` hold comments."""
    edit = lifecycle.begin_edit(study)
    asked = text_questions(study)
    changes = {key: key in wanted for key in among if key in asked and asked[key].holds_comments != (key in wanted)}
    if changes:
        edit.data.setdefault("analysis", {})["comments"] = setup_of(study).analysis.comments | changes
        lifecycle.revise(study, edit, actor, "Changed which questions hold comments.")


def _valid(name: str) -> str:
    if not 0 < len(name := one_line(name)) <= LONGEST_TAG or set(name) & set(",;"):
        raise Refusal(f"A tag has from 1 to {LONGEST_TAG} characters, and no comma or semicolon.")
    return name


def _checked(study: Study, name: str) -> str:
    name, names = _valid(name), {folded(each): each for each in tag_names(study)}
    if folded(name) not in names and len(names) >= MOST_TAGS:
        raise Refusal(f"A study can have {MOST_TAGS} tags. Merge or remove some first.")
    return names.get(folded(name), name)


def _lock(comments: QuerySet[Comment]) -> None:
    """An erasure holds the response too, so it cannot come between finding a comment and writing to it."""
    responses = Response.objects.filter(pk__in=comments.values("response_id"))
    list(responses.order_by("pk").select_for_update(no_key=True).values_list("pk"))
