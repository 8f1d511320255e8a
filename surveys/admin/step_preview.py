"""The preview beside the outline and beside a step's form: that step, as someone in a chosen arm meets it."""

from itertools import product
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from surveys.admin import preview
from surveys.definitions.route import Arm, Stop, route_of, walk
from surveys.definitions.steps import Step
from surveys.definitions.study import FrozenFlow
from surveys.definitions.when import GROUP
from surveys.models import Revision, Study
from surveys.studies.setup import Setup, setup_of

Path = tuple[int, ...]
"""A step's place among the study's steps, followed by its place in a repeat if it stands in one."""


def pane(request: HttpRequest, study: Study, revision: Revision, target: Path | str) -> dict[str, Any]:
    """What admin/design/preview.html draws. `target` is a step, or the name of a page that is not one.

    The query may name an `arm`, a `group` and a `page`. Only those who meet the step are offered.
    """
    setup, flow, asked = setup_of(study), revision.flow, request.GET
    step = _step_at(flow, target) if isinstance(target, tuple) else None

    def stops(arm: Arm, group: int | None) -> list[Stop]:
        route = route_of(flow, group, arm._replace(seed=preview.KEY))
        return [stop for stop in walk(route, None) if stop.name == target or _belongs(stop, step)]

    groups = sorted(flow.offered_groups or [None], key=lambda pk: str(pk) != asked.get("group"))
    # An order changes when a page comes, and never whether it does.
    met_by = {
        pk: found
        for pk in setup.conditions or [None]
        if (found := [each for each in groups if _may_meet(setup, pk, each) and (not step or stops(Arm(pk), each))])
    }
    arms = {f"{pk or 0}-{order}": Arm(pk, order) for pk, order in product(met_by, range(flow.orders))}
    if not arms:
        return {"problem": "Nobody meets this step." if not step or not step.repeat else "This repeat is empty."}
    chosen = asked["arm"] if asked.get("arm") in arms else next(iter(arms))
    arm = arms[chosen]
    group = met_by[arm.condition_id][0]
    pages = {stop.name: _page_label(stop, n) for n, stop in enumerate(stops(arm, group), 1)} or {str(target): ""}
    page = asked["page"] if asked.get("page") in pages else next(iter(pages))
    response = preview.walker(study, arm, group, revision.pk)
    query = urlencode({"page": page, "order": arm.order, "group": group or ""})
    group_names = {str(pk): flow.group_by_id[pk].name for pk in met_by[arm.condition_id] if pk}
    choosers = [
        ("arm", "Arm", {key: arm_label(flow, each) for key, each in arms.items()}, chosen),
        (GROUP, "Group", dict(sorted(group_names.items(), key=lambda entry: int(entry[0]))), str(group)),
        ("page", "Page", pages, page),
    ]
    return {
        "choosers": [each for each in choosers if len(each[2]) > 1 or (each[0] == "arm" and len(setup.conditions) > 1)],
        "html": preview.draw(request, response, page, {"next": "#"}).text,
        "link": f"{reverse('admin:preview', args=[study.pk, arm.condition_id or 0])}?{query}",
        "is_framed": bool(step and step.show and (step.show.embed or step.show.search_interface)),
    }


def _step_at(flow: FrozenFlow, path: Path) -> Step:
    return flow.steps[path[0]].steps[path[1]] if path[1:] else flow.steps[path[0]]


def _belongs(stop: Stop, step: Step | None) -> bool:
    return bool(step and stop.leaf and (stop.leaf.step is step or stop.leaf.repeat is step))


def _may_meet(setup: Setup, condition_id: int | None, group_id: int | None) -> bool:
    limit = setup.conditions[condition_id].group if condition_id else None
    return not limit or setup.flow.group_ids[limit] == group_id


def arm_label(flow: FrozenFlow, arm: Arm) -> str:
    condition = flow.condition_by_id.get(arm.condition_id)
    parts = [condition.name if condition else "", f"order {arm.order + 1}" if flow.orders > 1 else ""]
    return " · ".join(filter(None, parts))


def _page_label(stop: Stop, number: int) -> str:
    name = f"Trial {stop.trial.place + 1}, {stop.trial.stage}" if stop.trial else str(number)
    return ": ".join(filter(None, (name, ", ".join(stop.levels.values()))))
