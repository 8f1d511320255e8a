"""The Participants tab: who got how far, who is flagged and why, and one person's record."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from surveys import jobs
from surveys.admin.pages import show, study_page, valid_values
from surveys.admin.person import record_of
from surveys.admin.settings_form import ProseField
from surveys.fieldwork import careless, exclusions, pages, pay, progress, withdrawal
from surveys.models import Kind, Response, Status, Study
from surveys.models.participants import LOOKED_AT
from surveys.refusal import Refusal
from surveys.studies.setup import setup_of

PER_PAGE = 50
VIEWS = {
    "all": ("Everyone", Q()),
    "flagged": ("Flagged", LOOKED_AT & Q(flagged=True)),
    "excluded": ("Excluded", LOOKED_AT & ~Q(exclusion="")),
    "overridden": ("Overridden", LOOKED_AT & ~Q(override="")),
    "unfinished": ("Not finished", ~Q(status=Status.COMPLETE)),
    "pilot": ("Pilot", Q()),
}


def newest_first(request: HttpRequest, rows: QuerySet[Any]) -> dict[str, Any]:
    """A page of rows, found by id instead of by counting, so that the last page is as quick as the first."""
    before = request.GET.get("before", "")
    if before.isdecimal() and len(before) < 19:
        rows = rows.filter(pk__lt=int(before))
    page = list(rows.order_by("-pk")[: PER_PAGE + 1])
    return {"rows": page[:PER_PAGE], "older": page[PER_PAGE - 1].pk if len(page) > PER_PAGE else None}


@study_page("participants", "participants/", tab="Participants", order=30)
def participants(request: HttpRequest, study: Study) -> HttpResponseBase:
    view = request.GET.get("view", "") if request.GET.get("view") in VIEWS else "all"
    rows = study.responses.filter(VIEWS[view][1], kind=Kind.PILOT if view == "pilot" else study.main_kind)
    if wanted := request.GET.get("q", "").replace("\x00", "").strip():
        named = Q(label__in=[wanted, wanted.upper()]) | Q(platform_id__in=[wanted, wanted.lower()])
        people = list(study.participants.filter(named).values_list("pk", flat=True))
        found = Q(participant__in=people) if people else Q(code=wanted.upper()) | Q(submission_id=wanted)
        rows = study.responses.filter(found).exclude(kind=Kind.STAGED)
    total, by_condition = progress.recent_progress(study)
    listing = newest_first(request, rows.select_related("participant", "condition", "group").defer("answers", "shown"))
    for response in listing["rows"]:
        response.reasons = [careless.REASONS[rule] for rule in careless.REASONS if rule in response.flags]
    return show(
        request,
        study,
        "admin/fieldwork/participants.html",
        **listing,
        **_flow_table(total, by_condition),
        views={name: title for name, (title, _) in VIEWS.items()},
        view=view,
        wanted=wanted,
    )


def _flow_table(total: progress.Progress, by_condition: dict[str, progress.Progress]) -> dict[str, Any]:
    columns = [total, *by_condition.values()]
    rows = [(title, [getattr(counts, name) for counts in columns]) for name, title in progress.STAGES.items()]
    rows[-1:-1] = [
        (
            reason if reason.startswith("Excluded") else f"Excluded: {reason.lower()}",
            [counts.excluded[reason] for counts in columns],
        )
        for reason in total.excluded
    ]
    always = (progress.STAGES["started"], progress.STAGES["dropped_out"], progress.STAGES["analysed"])
    return {"conditions": list(by_condition), "flow": [row for row in rows if row[1][0] or row[0] in always]}


class DecisionForm(forms.Form):
    override = forms.ChoiceField(
        label="In the analysis",
        required=False,
        choices=[("", "Follow the rules"), ("include", "Include"), ("exclude", "Exclude")],
    )
    override_note = ProseField(label="Your reason", required=False, max_length=2000, widget=forms.Textarea({"rows": 2}))


@study_page("response", "participants/<int:response_id>/")
def response_record(request: HttpRequest, study: Study, response_id: int) -> HttpResponseBase:
    response = get_object_or_404(study.responses.exclude(kind=Kind.STAGED), pk=response_id)
    if request.method == "POST":
        messages.success(request, _act_on(response, request))
        return redirect(request.path)
    order = response.route.places
    return show(
        request,
        study,
        "admin/fieldwork/response.html",
        response=response,
        flags=[(careless.REASONS[rule], evidence) for rule, evidence in response.flags.items()],
        answers=_answers(response),
        **record_of(response),
        consent=pages.words_in(response.revision_id, response.language).long["consent"],
        timings=sorted(response.page_seconds.items(), key=lambda entry: order.get(entry[0], -1)),
        waves=response.participant.responses.exclude(kind=Kind.STAGED).order_by("wave", "rating"),
        decision=DecisionForm(initial=vars(response)),
        pay_choices=Response.Pay.choices,
    )


def _act_on(response: Response, request: HttpRequest) -> str:
    action, form = request.POST.get("action"), DecisionForm(request.POST, initial=vars(response))
    if action == "override":
        values = valid_values(form)
        if not form.has_changed():
            return "There was nothing new to save."
        decision, note = values["override"], values["override_note"]
        if note and not decision and "override_note" in form.changed_data:
            raise Refusal("A reason is kept only with a decision. Choose Include or Exclude, or clear the reason.")
        exclusions.override(response, decision, note, request.user)
    elif action == "pay" and request.POST.get("pay_status") in Response.Pay.values:
        pay.set_status(response.study, [response.pk], request.POST["pay_status"], request.user)
    elif action == "erase" and request.POST.get("confirm"):
        withdrawal.erase(response.participant, request.user)
        return "This person's answers and contact details are erased."
    else:
        raise Refusal("Nothing was changed. To erase someone, tick the box first.")
    return "Saved."


def _answers(response: Response) -> list[dict[str, Any]]:
    """In the order and the words that the person saw: those given once, and then each block's."""
    sheets, rows = pages.sheets_in(response.revision_id, response.language), []
    holders: list[tuple[str, Any]] = [("", response)]
    holders += [
        (", ".join(block.levels[name] for name in response.flow.in_order(block.levels)), block)
        for block in response.all_blocks()
    ]
    for where, holder in holders:
        listed: dict[str, dict[str, Any]] = {}
        for name, sheet in sheets.items():
            fields = {field.key: field for field in sheet.fields}
            for key in (key for key in (*holder.shown.get(name, ()), *fields) if key in holder.answers):
                field = fields[key]
                text = " – ".join(filter(None, (field.heading, field.text)))
                row = {"text": text, "answer": field.in_words(holder.answers[key]), "check": field in sheet.checks}
                listed.setdefault(key, row)
        rows += [{"key": key, "block": where, **row} for key, row in listed.items()]
    return rows


@study_page("purge", "participants/purge/")
def purge(request: HttpRequest, study: Study) -> HttpResponseBase:
    if jobs.state_of("purge", study).due_at:
        return redirect("admin:purging", study.pk)
    if request.method != "POST":
        return show(request, study, "admin/fieldwork/purge.html", unpaid=pay.count_unpaid(setup_of(study)))
    if not request.POST.get("confirm"):
        raise Refusal("Nothing was changed. Tick the box first.")
    shown = request.POST.get("unpaid", "")[:9]
    withdrawal.purge_identities(study, request.user, unpaid=int(shown) if shown.isdecimal() else 0)
    return redirect("admin:purging", study.pk)


@study_page("log", "log/", tab="Log", order=60, in_use=lambda _: False)
def log(request: HttpRequest, study: Study) -> HttpResponseBase:
    return show(request, study, "admin/fieldwork/log.html", **newest_first(request, study.audit_entries.all()))
