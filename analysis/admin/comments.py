"""The Comments tab: reading, searching, tagging and quoting what people wrote."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from analysis.comments import curating, finding
from analysis.comments.questions import comment_questions, main_scale, score_name, text_questions, wording_for
from analysis.comments.words import marked, terms_of
from analysis.filters.bar import filter_bar
from analysis.models.comments import Comment
from analysis.runs import runs
from surveys.admin.pages import show, study_page
from surveys.instruments.scoring import formulas
from surveys.models import Study
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.studies.revisions import fields_in

PAGE_SIZE = 25
_SHOWN = {"": "All", "quoted": "Quoted", "untagged": "Not tagged", "excluded": "From excluded people"}
_ORDERS = {"": "Newest first", "lowest": "Lowest score first", "highest": "Highest score first"}


class SearchForm(forms.Form):
    """The fields of `finding.Search`, and the order."""

    search = forms.CharField(max_length=finding.LONGEST_SEARCH, widget=forms.SearchInput)
    min_score = forms.FloatField()
    max_score = forms.FloatField()
    low = forms.ChoiceField(label="Rated low")
    question = forms.ChoiceField()
    tag = forms.CharField(widget=forms.HiddenInput)
    show = forms.ChoiceField(choices=_SHOWN, widget=forms.HiddenInput)
    order = forms.ChoiceField(choices=_ORDERS)

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data, label_suffix="")
        scale, fields = main_scale(study), dict[str, Any](self.fields)
        for field in fields.values():
            field.required = False
        fields["search"].widget.attrs["placeholder"] = "Search the comments"
        fields["question"].choices = [("", "Any"), *comment_questions(study).items()]
        fields["low"].choices = [("", "Any item, or none"), *finding.items_of(study).items()]
        fields["min_score"].label, fields["max_score"].label = f"{score_name(study)} from", "Up to"
        if scale:
            score = formulas(scale).person
            for name, end in (("min_score", score.low), ("max_score", score.high)):
                fields[name].widget.attrs["placeholder"] = f"{end:g}"


@study_page("comments", "comments/", tab="Comments", order=12, applies=lambda study: bool(text_questions(study)))
def comments(request: HttpRequest, study: Study) -> HttpResponseBase:
    form, context = SearchForm(study, request.GET), filter_bar(request, study)
    found = Comment.objects.none()
    if is_valid := form.is_valid() and context["filter"] is not None:
        search = finding.Search(**{name: value for name, value in form.cleaned_data.items() if name != "order"})
        try:
            found = search.among(study, context["filter"])
        except Refusal as refusal:
            form.add_error("search", str(refusal))
            is_valid = False
    if request.method == "POST":
        return _act(request, study, found)
    own = [(name, value) for name in form.fields if (value := request.GET.get(name))]
    context |= {
        "form": form,
        "filter_keeps": own,
        "is_narrowed": bool(context["filter"] or dict(own).keys() - {"order"}),
        "shown_options": _SHOWN,
        "questions": text_questions(study),
        "several_questions": len(comment_questions(study)) > 1,
        "scale": main_scale(study),
        "score_name": score_name(study),
        "is_behind": runs.is_being_scored(study),
    }
    if is_valid:
        context |= _listing(request, study, found, form.cleaned_data)
    return show(request, study, "admin/results/comments.html", **context)


def _listing(request: HttpRequest, study: Study, found: QuerySet[Comment], asked: dict[str, Any]) -> dict[str, Any]:
    totals = found.aggregate(total=Count("pk"), quotes=Count("pk", filter=Q(quoted=True)), newest=Max("pk"))
    ids = Paginator(found.order_by(*finding.ORDERS[asked["order"] or "newest"]).values_list("pk", flat=True), PAGE_SIZE)
    ids.count = totals["total"]
    page = ids.get_page(request.GET.get("page"))
    by_id = finding.in_full(study.comments.all()).in_bulk(list(page))
    terms, tags = terms_of(asked["search"]), finding.count_tags(study, found)
    cards = [_card(by_id[pk], terms) for pk in page if pk in by_id]
    return totals | {"page": page, "cards": cards, "tags": tags, "tag_names": curating.tag_names(study)}


def _card(comment: Comment, terms: list[str]) -> dict[str, Any]:
    fields = fields_in(comment.response.revision_id)
    return {
        "comment": comment,
        "pieces": marked(comment.text, terms),
        "asked": wording_for(comment),
        "low": [fields[key].statement for key in comment.low_items if key in fields],
    }


def _act(request: HttpRequest, study: Study, found: QuerySet[Comment]) -> HttpResponseBase:
    posted, query, user = request.POST, request.GET.copy(), request.user
    if "comment" in posted:
        comment = _change_one(request, study)
        return redirect(f"{request.get_full_path()}#comment-{comment.pk}")
    if "tag_all" in posted:
        # Only those that were there to be seen: more may have come in since the page was drawn.
        seen = found.filter(pk__lte=_number(posted.get("newest", "")))
        messages.success(
            request, f"Tagged {counted(curating.tag_all(study, seen, posted['tag_all'], user), 'comment')}."
        )
    elif "remove_tag" in posted:
        curating.remove_tag(study, posted["remove_tag"], user)
        query.pop("tag", None)
    elif "new_name" in posted:
        query["tag"] = curating.rename_tag(study, query.get("tag", ""), posted["new_name"], user)
    elif "among" in posted:
        curating.choose_questions(study, posted.getlist("holds_comments"), posted.getlist("among"), user)
        query.pop("question", None)
        messages.success(request, "Saved. The comments will follow in a moment.")
    return redirect(f"{request.path}?{query.urlencode()}".removesuffix("?"))


def _change_one(request: HttpRequest, study: Study) -> Comment:
    """A tag that was typed is added, whichever of the comment's buttons was pressed."""
    posted = request.POST
    if not (comment := finding.comments_of(study, included=None).filter(pk=_number(posted["comment"])).first()):
        raise Refusal(curating.GONE)
    add = [name for name in posted.get("tags", "").split(",") if name.strip()]
    quoted = {"yes": True, "no": False}.get(posted.get("quoted", ""))
    curating.change(comment, request.user, add_tags=add, remove_tags=posted.getlist("untag"), quoted=quoted)
    return comment


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else 0
