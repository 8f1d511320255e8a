"""An installation's first account."""

from django.contrib.auth.models import User
from django.db import transaction

from surveys.accounts import first_password
from surveys.models import Role, Team


@transaction.atomic
def set_up_operator() -> tuple[Team, str | None]:
    """Make sure that there is a superuser who owns a team. Returns that team, and the password if the account is new.

    They become the owner of any team that has no members, such as one made by `load_study`.
    """
    password = None
    operator = User.objects.filter(is_superuser=True).order_by("pk").first()
    if operator is None:
        password = first_password.generate()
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
