"""Teams, and the one path by which anyone reaches a team's data."""

import secrets
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

DELETING = "deleting"
"""The state of a study that nobody can reach any more, until its rows have gone."""


def new_key() -> str:
    """128 random bits, as 22 characters that are safe in an address."""
    return secrets.token_urlsafe(16)


class Role(models.IntegerChoices):
    """Each role has the rights of those below it."""

    VIEWER = 1
    RESEARCHER = 2
    OWNER = 3


class TeamOwned(models.Model):
    """A record that belongs to the team at the end of `team_path`."""

    team_path: ClassVar[str] = "team"
    objects: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True

    @classmethod
    def available(cls) -> models.QuerySet[Self]:
        """Without the records of a study that is being deleted."""
        study = cls.team_path.removesuffix("__team")
        return cls.objects.exclude(**{f"{study}__state": DELETING} if study.endswith("study") else {})

    @classmethod
    def within_reach(cls, user: Any, role: Role) -> models.QuerySet[Self]:
        """The records of the teams in which `user` has at least `role`. Being a superuser counts for nothing."""
        teams = Membership.objects.filter(user_id=user.pk, role__gte=role).values("team_id")
        return cls.available().filter(**{f"{cls.team_path}__in": teams})


class Team(TeamOwned):
    team_path = "pk"

    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Brand(TeamOwned):
    """How the team's participant pages look. Change it through `surveys.accounts.brands`."""

    team = models.OneToOneField(Team, models.CASCADE, related_name="+")
    colour = models.CharField(max_length=7, blank=True)
    logo = models.BinaryField(default=b"")
    """A small PNG."""
    logo_digest = models.CharField(max_length=32, blank=True, db_index=True)

    def __str__(self) -> str:
        return f"The look of {self.team}"

    @cached_property
    def logo_address(self) -> str:
        return self.logo_digest and reverse("logo", args=[self.logo_digest])


class Membership(TeamOwned):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.RESEARCHER)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_membership_per_team")]

    def __str__(self) -> str:
        return self.user.email or self.user.get_username()


class TeamInvite(TeamOwned):
    """Lets whoever holds its link join the team, once."""

    LIFETIME = timedelta(days=7)

    team = models.ForeignKey(Team, models.CASCADE, related_name="invites")
    email = models.EmailField(blank=True)
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.RESEARCHER)
    key = models.CharField(max_length=22, default=new_key, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    mailed_at = models.DateTimeField(null=True, editable=False)
    problem = models.CharField(max_length=300, blank=True, editable=False)
    mail_failed = models.BooleanField(default=False, editable=False)
    """It is not tried again. The link still works."""
    accepted_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.email or "Invitation by link"

    @classmethod
    def pending(cls) -> models.QuerySet[Self]:
        return cls.objects.filter(accepted_at=None, created_at__gt=timezone.now() - cls.LIFETIME).order_by("pk")

    @property
    def expires_at(self) -> datetime:
        return self.created_at + self.LIFETIME

    @property
    def link(self) -> str:
        return settings.CLARIMETER_URL + reverse("join", args=[self.key])
