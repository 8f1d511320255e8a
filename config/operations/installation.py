"""Making an installation ready: its tables, and its first account."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from surveys.models import Role, Team

_MIGRATION_LOCK = 0x636C6172


def migrate_if_behind() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        migrate()


def migrate() -> None:
    """Also installs the built-in instruments. Processes that start together take turns."""
    with _turn_to_migrate():
        call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def _turn_to_migrate() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


@transaction.atomic
def set_up_operator() -> tuple[Team, str | None]:
    """Make sure that there is a superuser who owns a team. Returns that team, and the password if the account is new.

    They become the owner of any team that has no members, such as one made by `load_study`.
    """
    password = None
    operator = User.objects.filter(is_superuser=True).order_by("pk").first()
    if operator is None:
        password = secrets.token_hex(10)
        operator = User.objects.create_superuser("admin", "", password)
    owned = Team.within_reach(operator, Role.OWNER).order_by("pk")
    unclaimed = list(Team.objects.filter(memberships=None))
    if not unclaimed and not owned.exists():
        unclaimed = [Team.objects.create(name="My team")]
    for team in unclaimed:
        team.memberships.create(user=operator, role=Role.OWNER)
    return owned[0], password


def first_sign_in(password: str) -> str:
    return f"User:     admin\nPassword: {password}\n(Shown only once. `changepassword admin` sets another.)"
