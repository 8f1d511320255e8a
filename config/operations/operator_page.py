"""The operator's page: the state of the installation, and nothing from any team's studies."""

from shutil import disk_usage
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Count, Max, Min, Q
from django.http import Http404, HttpRequest
from django.template.response import TemplateResponse
from django.utils import timezone

from config.broker import QUEUES
from config.operations import heartbeats, held_mail, proxy
from surveys.admin.site import site
from surveys.jobs.mail import obstacle
from surveys.models import Invitation, Job, PendingWork


def _jobs_by_kind() -> list[Any]:
    due, failed = Q(due_at__lte=timezone.now()), ~Q(failure="")
    kinds = Job.objects.filter(due | failed).values("kind").order_by("kind")
    counts = {"due": Count("pk", filter=due), "failed": Count("pk", filter=failed)}
    return list(kinds.annotate(oldest=Min("due_at", filter=due), **counts))


def operator(request: HttpRequest) -> TemplateResponse:
    if not getattr(request.user, "is_superuser", False):
        raise Http404
    due = Q(state=Invitation.State.WAITING, due_at__lte=timezone.now())
    mail = Invitation.objects.aggregate(
        due=Count("pk", filter=due),
        oldest=Min("due_at", filter=due),
        retrying=Count("pk", filter=due & ~Q(problem="")),
        failed=Count("pk", filter=Q(state=Invitation.State.FAILED)),
        last_sent=Max("sent_at"),
    )
    context = {
        "title": "Operator",
        "warnings": list(filter(None, [held_mail.warning(), proxy.warning()])),
        "workers": [(queue, job, heartbeats.latest(queue)) for queue, job in QUEUES.items()],
        "jobs": _jobs_by_kind(),
        "unscored": PendingWork.objects.count(),
        "mail": mail | {"obstacle": obstacle(), "sender": settings.DEFAULT_FROM_EMAIL},
        "address": settings.CLARIMETER_URL,
        "database": connection.display_name,
        "broker": "Redis" if settings.REDIS_URL else "The data folder",
        "folder": settings.DATA_DIR,
        "free_bytes": disk_usage(settings.DATA_DIR).free,
    }
    return TemplateResponse(request, "admin/operator/page.html", site.each_context(request) | context)
