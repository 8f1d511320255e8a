"""Walking through an arm as a participant would see it. Nothing is stored."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.http import urlencode

from surveys.admin.pages import study_page
from surveys.definitions.route import STIMULUS, Arm, walk
from surveys.definitions.translation import language_in
from surveys.definitions.when import GROUP
from surveys.fieldwork import pages
from surveys.models import Participant, Response, Study
from surveys.studies.setup import Setup, setup_of
from surveys.views import drawing, entry, stimuli

KEY = "preview"
"""Stands for a participant's key, which decides their random orders."""


def group_for(setup: Setup, condition_id: int | None, wish: str = "") -> int | None:
    """A stakeholder group that can be given this condition: the one wished for, if it can."""
    limit = setup.conditions[condition_id].group if condition_id else None
    groups = sorted(setup.groups, key=lambda pk: (str(pk) != wish, not setup.groups[pk].offered))
    return setup.flow.group_ids.get(limit or "") or next(iter(groups), None)


def walker(study: Study, arm: Arm, group_id: int | None, revision_id: UUID | None) -> Response:
    """An unsaved response, with which a preview walks through the pages."""
    return Response(
        study=study,
        participant=Participant(study=study, key=KEY),
        revision_id=revision_id,
        condition_id=arm.condition_id,
        order=arm.order,
        group_id=group_id,
    )


def _walker(study: Study, condition_id: int, order: str, group: str) -> Response:
    """In this condition, or in the first."""
    setup = setup_of(study)
    if condition_id and condition_id not in setup.conditions:
        raise Http404
    condition = condition_id or next(iter(setup.conditions), None)
    arm = Arm(condition, int(order[:4]) % setup.flow.orders if order.isdecimal() else 0)
    return walker(study, arm, group_for(setup, condition, group), study.revision_id)


@study_page("preview", "preview/<int:condition_id>/")
def preview(request: HttpRequest, study: Study, condition_id: int) -> HttpResponse:
    flow = setup_of(study).flow
    response = _walker(study, condition_id, request.GET.get("order", ""), request.GET.get("group", ""))
    response.language = language_in(flow.languages, request.GET.get("lang", ""))
    first = [GROUP] if flow.offered_groups else []
    names = ["consent", *first, *(stop.name for stop in walk(response.route, None)), "receipt"]
    name = request.GET.get("page", "consent")
    if name not in names:
        raise Http404
    following = {"page": names[(names.index(name) + 1) % len(names)], "lang": response.language}
    following |= {"order": str(response.order), "group": str(response.group_id or "")}
    banner = {"next": f"?{urlencode(following)}", "exit": reverse("admin:overview", args=[study.pk])}
    return draw(request, response, name, banner)


def draw(request: HttpRequest, response: Response, name: str, banner: dict[str, str]) -> HttpResponse:
    """The page of this name. `banner` has the addresses of the `next` page and of the `exit`."""
    study, language = response.study, response.language or response.flow.language
    if name == "consent":
        return entry.draw_consent(request, setup_of(study), language, preview=banner)
    if name == "receipt":
        words = pages.words_in(response.revision_id, language)
        return drawing.notice(words, "complete", text=words.long["debrief"], preview=banner, setup=setup_of(study))
    # A page's name stands for another step in another order or group, so its files' addresses name both.
    here = reverse("admin:preview", args=[study.pk, response.condition_id or 0])
    here += f"{response.order}-{response.group_id or 0}/"
    response.page = name
    if name == GROUP:
        response.group_id = None
    return drawing.draw_page(response, here=here, preview=banner, setup=setup_of(study))


@study_page("preview_file", "preview/<int:condition_id>/<int:order>-<int:group>/<slug:kind>/")
def preview_file(
    request: HttpRequest, study: Study, condition_id: int, order: int, group: int, kind: str
) -> HttpResponseBase:
    answer = stimuli.serve(
        request, _walker(study, condition_id, str(order), str(group)), request.GET.get("page", STIMULUS), kind
    )
    answer["Cache-Control"] = "no-store"
    return answer
