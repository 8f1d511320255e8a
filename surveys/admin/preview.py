"""Walking through an arm as a participant would see it. Nothing is stored."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.http import urlencode

from surveys.admin.pages import study_page
from surveys.definitions.route import STIMULUS, walk
from surveys.definitions.translation import language_in
from surveys.definitions.when import GROUP
from surveys.fieldwork import pages
from surveys.models import Participant, Response, Study
from surveys.studies.setup import setup_of
from surveys.views import drawing, entry, stimuli


def _walker(request: HttpRequest, study: Study, condition_id: int) -> Response:
    """An unsaved response in this condition, or in the first, and in a group that can be given it."""
    setup, order = setup_of(study), request.GET.get("order", "")
    condition = condition_id or next(iter(setup.conditions), None)
    limit = setup.conditions[condition].group if condition in setup.conditions else None
    return Response(
        study=study,
        participant=Participant(study=study, key="preview"),
        revision_id=study.revision_id,
        condition_id=condition,
        order=int(order[:4]) % setup.flow.orders if order.isdecimal() else 0,
        group_id=setup.flow.group_ids.get(limit or "") or next(iter(setup.groups), None),
    )


@study_page("preview", "preview/<int:condition_id>/")
def preview(request: HttpRequest, study: Study, condition_id: int) -> HttpResponse:
    setup = setup_of(study)
    if condition_id and condition_id not in setup.conditions:
        raise Http404
    language = language_in(setup.flow.languages, request.GET.get("lang", ""))
    response = _walker(request, study, condition_id)
    response.language = language
    first = [GROUP] if setup.flow.offered_groups else []
    names = ["consent", *first, *(stop.name for stop in walk(response.route, None)), "receipt"]
    name = request.GET.get("page", "consent")
    if name not in names:
        raise Http404
    following = "?" + urlencode(
        {"page": names[(names.index(name) + 1) % len(names)], "lang": language, "order": str(response.order)}
    )
    banner = {"next": following, "exit": reverse("admin:overview", args=[study.pk])}
    if name == "consent":
        return entry.draw_consent(request, setup, language, preview=banner)
    if name == "receipt":
        words = pages.words_in(study.revision_id, language)
        return drawing.notice(words, "complete", text=words.long["debrief"], preview=banner)
    response.page = name
    if name == GROUP:
        response.group_id = None
    here = reverse("admin:preview", args=[study.pk, response.condition_id or 0])
    return drawing.draw_page(response, here=here, preview=banner)


@study_page("preview_file", "preview/<int:condition_id>/<slug:kind>/")
def preview_file(request: HttpRequest, study: Study, condition_id: int, kind: str) -> HttpResponseBase:
    answer = stimuli.serve(
        request, _walker(request, study, condition_id).route, request.GET.get("page", STIMULUS), kind
    )
    answer["Cache-Control"] = "no-store"
    return answer
