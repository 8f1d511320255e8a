from django.contrib.auth.models import User

from config.operations.installation import set_up_operator
from surveys.models import Role, Team
from tests.factories import make_member, make_team


def test_the_first_account_gets_a_team_and_its_password_once(db):
    team, password = set_up_operator()
    assert User.objects.get(username="admin", is_superuser=True).check_password(password)
    assert set_up_operator() == (team, None)
    assert Team.objects.count() == 1


def test_the_operator_adopts_only_teams_without_members(db):
    taken, unclaimed = make_team("Taken"), make_team("From the command line")
    make_member(taken, Role.VIEWER)
    assert set_up_operator()[0] == unclaimed
    assert list(Team.within_reach(User.objects.get(username="admin"), Role.VIEWER)) == [unclaimed]
