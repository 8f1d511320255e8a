"""The Retest tab: who is due, and what became of each message."""

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from surveys.admin.pages import show, study_page
from surveys.fieldwork import invitations, retest
from surveys.jobs import mail
from surveys.models import AuditEntry, Invitation, Study
from surveys.refusal import Refusal
from surveys.sentences import counted
from surveys.spreadsheets import small_csv
from surveys.studies.setup import setup_of

LISTED_AT_ONCE = 5000


@study_page("retest", "retest/", tab="Retest", order=38, applies=lambda study: setup_of(study).retest.waves > 1)
def waves(request: HttpRequest, study: Study) -> HttpResponseBase:
    if request.method == "POST":
        if not (count := invitations.try_again(study, request.user)):
            raise Refusal("Nothing is left to try again: each message has been sent, or its wave has closed.")
        messages.success(request, f"{counted(count, 'message')} will be tried again, in each person's daytime.")
        return redirect(request.path)
    setup, sent = setup_of(study), Invitation.objects.filter(participant__study=study)
    counts = sent.values("wave", "purpose", "state").annotate(count=Count("pk")).order_by("wave", "purpose", "state")
    due = {
        wave: list(retest.due_now(study, wave).values_list("platform_id", flat=True)[:LISTED_AT_ONCE])
        for wave in range(2, setup.retest.waves + 1)
    }
    return show(
        request,
        study,
        "admin/fieldwork/retest.html",
        schedule=setup.retest,
        by_mail=invitations.wants_mail(setup),
        mail_obstacle=mail.obstacle(),
        due=[(wave, len(people), [name for name in people if name]) for wave, people in due.items()],
        counts=counts,
        troubled=invitations.undelivered(study).select_related("participant").order_by("-pk")[:100],
        can_try_again=invitations.worth_trying_again(study).exists(),
    )


@study_page("retest_links", "retest/<int:wave>/links.csv")
def links(request: HttpRequest, study: Study, wave: int) -> HttpResponseBase:
    """The personal links that are due, for a researcher who sends the invitations some other way."""
    if not 2 <= wave <= setup_of(study).retest.waves:
        raise Http404
    rows = [(person.label, person.platform_id, person.personal_link) for person in retest.due_now(study, wave)]
    AuditEntry.record(study, request.user, f"Downloaded the personal links that are due for wave {wave}.")
    headers = {"Content-Disposition": f'attachment; filename="{study.slug}-wave-{wave}-links.csv"'}
    content = small_csv(["participant", "platform_id", "personal_link"], rows)
    return HttpResponse(content, "text/csv; charset=utf-8", headers=headers)
