"""Share links: addresses at which anyone can read a study's published report, until they expire or are revoked."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from analysis.models.publications import ShareLink
from surveys.models import AuditEntry, Study


@transaction.atomic
def share(study: Study, label: str, days: int, actor: Any) -> ShareLink:
    link = ShareLink.objects.create(study=study, label=label, expires_at=timezone.now() + timedelta(days=days))
    AuditEntry.record(study, actor, f"Made the share link '{label}', which expires on {link.expires_at:%Y-%m-%d}.")
    return link


@transaction.atomic
def revoke(link: ShareLink, actor: Any) -> None:
    if ShareLink.objects.filter(pk=link.pk, revoked_at=None).update(revoked_at=timezone.now()):
        AuditEntry.record(link.study, actor, f"Revoked the share link '{link.label}'.")
