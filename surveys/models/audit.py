from typing import Any

from django.db import models

from surveys.models.studies import Study
from surveys.models.teams import Team, TeamOwned


class AuditEntry(TeamOwned):
    """Who did what, and when. Never an answer, or erasure could not work."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="audit_entries")
    who = models.CharField(max_length=254)
    what = models.TextField()
    at = models.DateTimeField("when", auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return self.what

    @staticmethod
    def name_of(actor: Any) -> str:
        """`actor` is a user, or words such as "command line"."""
        return str(getattr(actor, "email", "") or actor)[:254]

    @classmethod
    def record(cls, subject: Study | Team, actor: Any, what: str) -> None:
        who = cls.name_of(actor)
        if isinstance(subject, Study):
            cls.objects.create(team_id=subject.team_id, study=subject, who=who, what=what)
        else:
            cls.objects.create(team=subject, who=who, what=what)
