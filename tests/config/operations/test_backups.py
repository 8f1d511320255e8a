from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from zipfile import ZipFile

import pytest
from allauth.mfa.models import Authenticator
from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from analysis.publishing import publications
from analysis.runs import links
from config.operations import backups, held_mail, upgrades
from surveys.accounts import teams
from surveys.api import tokens
from surveys.fieldwork import invitations, withdrawal
from surveys.models import Contact, Participant, Response, Role, Team, TeamInvite
from surveys.models.tokens import ApiToken
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from surveys.studies.setup import setup_of
from tests.factories import add_responses, make_member, make_study, make_team
from tests.publishing import publish
from tests.visitor import complete
from tests.worker import do_jobs

pytestmark = pytest.mark.django_db(transaction=True)


def every_row():
    return {table: list(table._base_manager.order_by("pk").values()) for table in apps.get_models()}


@pytest.fixture
def uploads(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.SECRET_KEY_FILE = tmp_path / "secret-key"
    (settings.MEDIA_ROOT / "stimuli").mkdir(parents=True)
    (settings.MEDIA_ROOT / "stimuli/a.mp4").write_bytes(b"\0video")
    return settings.MEDIA_ROOT


@pytest.fixture
def answered(uploads):
    from surveys.studies.library import install_built_in

    install_built_in()
    study = make_study(make_team('Tab\t, "quote", back\\slash\n%s 中文 🙂'))
    make_member(study.team)
    add_responses(study, 30, condition="Praised")
    return study


def test_tables_made_at_once_are_those_that_the_migrations_make():
    def schema():
        found, look = set(), connection.introspection
        with connection.cursor() as cursor:
            for table in look.table_names(cursor):
                for column in look.get_table_description(cursor, table):
                    found.add((table, column.name, column.type_code, column.null_ok))
                for rule in look.get_constraints(cursor, table).values():
                    found.add((table, *(str(rule[key]) for key in ("columns", "unique", "check", "foreign_key"))))
        return found, upgrades.applied_migrations()

    migrated = schema()
    with upgrades.schema_transaction():
        upgrades.rebuild_tables(migrated[1])
        assert schema() == migrated
        transaction.set_rollback(True)


def test_a_round_trip_restores_every_row_and_upload(answered, uploads, tmp_path):
    before = every_row()
    call_command("backup", tmp_path / "b.zip")
    assert (tmp_path / "b.zip").stat().st_mode & 0o077 == 0
    add_responses(make_study(), 3)
    (uploads / "stimuli/a.mp4").rename(uploads / "later.mp4")

    with pytest.raises(Refusal, match="--replace"):
        call_command("restore", tmp_path / "b.zip")
    call_command("restore", tmp_path / "b.zip", "--replace")

    assert every_row() == before
    assert {path.name: path.read_bytes() for path in uploads.rglob("*.mp4")} == {"a.mp4": b"\0video"}
    assert len(add_responses(answered, 2)) == 2


def test_a_backup_holds_one_moment_while_others_write(answered, tmp_path, monkeypatch):
    def write():
        add_responses(answered, 1)
        connection.close()

    def dump_amid_writes(table, entry, dump=backups._dump):
        if table._meta.app_label == "surveys":
            ThreadPoolExecutor(1).submit(write).result()
        dump(table, entry)

    before = every_row()
    monkeypatch.setattr(backups, "_dump", dump_amid_writes)
    backups.back_up(tmp_path / "b.zip")
    assert Response.objects.count() > 30
    backups.restore(tmp_path / "b.zip")
    assert every_row() == before


@pytest.mark.parametrize("damage", ["cut short", "a table missing"])
def test_a_damaged_backup_changes_nothing(answered, tmp_path, damage):
    whole, damaged = tmp_path / "whole.zip", tmp_path / "damaged.zip"
    backups.back_up(whole)
    damaged.write_bytes(whole.read_bytes()[:-100])
    if damage == "a table missing":
        with ZipFile(whole) as source, ZipFile(damaged, "w") as target:
            for name in set(source.namelist()) - {"tables/surveys_response.jsonl"}:
                target.writestr(name, source.read(name))
    before = every_row()
    with pytest.raises(Refusal, match="damaged"):
        backups.restore(damaged)
    assert every_row() == before


def test_an_installation_moves_to_sqlite_and_back(answered, installation, tmp_path):
    """With DATABASE_URL set, this crosses from PostgreSQL to SQLite, and from SQLite to PostgreSQL."""
    before = every_row()
    call_command("backup", tmp_path / "out.zip")
    assert "Responses: 30" in installation.run("restore", tmp_path / "out.zip")
    assert (installation.folder / "files/stimuli/a.mp4").read_bytes() == b"\0video"
    assert (installation.folder / "files").stat().st_mode & 0o077 == 0
    installation.run("backup", tmp_path / "back.zip")
    Team.objects.update(name="Changed")
    call_command("restore", tmp_path / "back.zip", "--replace")
    assert every_row() == before


def test_a_restore_waits_until_the_hosted_processes_have_stopped(answered, tmp_path, monkeypatch):
    def restore_meanwhile(_):
        with pytest.raises(Refusal, match="Stop serve, or web, worker and beat"):
            call_command("restore", tmp_path / "b.zip", "--replace")
        assert Response.objects.count() == 31

    call_command("backup", tmp_path / "b.zip")
    add_responses(answered, 1)
    monkeypatch.setattr("config.operations.services.supervise", restore_meanwhile)
    call_command("worker")
    call_command("restore", tmp_path / "b.zip", "--replace")
    assert Response.objects.count() == 30


def test_a_restore_erases_again_what_was_erased_since_the_backup(answered, tmp_path):
    backups.back_up(tmp_path / "old.zip")
    leaver, stayer = (row.participant for row in add_responses(answered, 2))
    purged = make_study(answered.team)
    add_responses(purged, 1)
    purged.participants.update(platform_id="worker-7")
    answered.participants.filter(pk=stayer.pk).update(platform_id="worker-8")
    backups.back_up(tmp_path / "new.zip")
    withdrawal.erase(leaver, "the participant")
    lifecycle.close_study(purged, "test")
    withdrawal.purge_identities(purged, "test", unpaid=1)

    backups.restore(tmp_path / "new.zip")
    assert list(Participant.objects.exclude(platform_id="")) == [stayer]
    assert list(answered.responses.filter(answers={}).values_list("participant", "status")) == [
        (leaver.pk, "withdrawn")
    ]

    backups.restore(tmp_path / "old.zip")  # It has never heard of them.
    backups.restore(tmp_path / "new.zip")
    assert leaver.responses.get().answers == {} and stayer.responses.get().answers


@pytest.mark.parametrize("discard", [False, True])
def test_a_restore_repeats_no_mail_unless_the_operator_says_so(
    uploads, tmp_path, settings, mailoutbox, time_machine, capsys, discard
):
    settings.MAIL_IS_SET_UP = True
    time_machine.move_to("2030-01-01 12:00 +0000")
    study = make_study(retest={"waves": 2, "after_days": 1, "reminder_days": 0})
    people = {}
    for name in ("sent", "gone", "unknown", "later"):
        time_machine.shift(timedelta(hours=3 if name == "later" else 0))
        complete(study)
        people[name] = study.participants.latest("pk")
        invitations.subscribe(setup_of(study), people[name], f"{name}@example.org", "UTC")
    study.team.invites.create(email="colleague@example.org")
    backups.back_up(tmp_path / "b.zip")
    time_machine.move_to("2030-01-02 13:00 +0000")
    people["sent"].invitations.update(state="sent", sent_at=timezone.now())
    invitations.opt_out(people["gone"])

    call_command("restore", tmp_path / "b.zip", "--replace")
    assert "2 messages. Run `clarimeter release_mail`" in capsys.readouterr().out
    time_machine.shift(timedelta(hours=3))
    do_jobs("retest mail", "team invitation")
    assert [message.to for message in mailoutbox] == [["later@example.org"]]

    call_command("release_mail", discard=discard)
    do_jobs("retest mail", "team invitation")
    released = [] if discard else ["colleague@example.org", "unknown@example.org"]
    assert sorted(message.to[0] for message in mailoutbox[1:]) == released
    assert not held_mail.warning() and not Contact.objects.filter(email="gone@example.org")


def test_restoring_a_deleted_study_undoes_no_withdrawal(answered, tmp_path):
    leaver, stayer = add_responses(answered, 2)
    backups.back_up(tmp_path / "backup.zip")
    withdrawal.erase(leaver.participant, "the participant")
    lifecycle.delete_study(answered, "test")
    backups.restore(tmp_path / "backup.zip")
    assert [Response.objects.get(pk=each.pk).answers for each in (leaver, stayer)] == [{}, stayer.answers]


def test_a_restore_gives_back_no_access_that_was_taken_away(answered, tmp_path):
    team, founder = answered.team, answered.team.memberships.get()
    heir, demoted = (make_member(team, Role.RESEARCHER) for _ in range(2))
    for name in ("kept", "revoked"):
        tokens.issue(team, heir, name, can_write=False)
        teams.invite(team, f"{name}@example.org", Role.VIEWER, "test")
        links.share(answered, name, 7, "test")
    make_member(other := make_team("Other"))
    teams.invite(other, "used@example.org", Role.VIEWER, "test")
    teams.invite(other, "open@example.org", Role.VIEWER, "test")
    report = publish(answered)
    backups.back_up(tmp_path / "b.zip")

    tokens.revoke(ApiToken.objects.get(name="revoked"), "test")
    teams.accept(other.invites.get(email="used@example.org"), heir)
    links.revoke(answered.share_links.get(label="revoked"), "test")
    publications.take_down(answered, report.pk, "test")
    teams.set_role(demoted.memberships.get(), Role.VIEWER, "test")
    teams.set_role(team.memberships.get(user=heir), Role.OWNER, "test")
    teams.remove(founder, "test")  # Which withdraws the team's invitations.
    backups.restore(tmp_path / "b.zip")

    assert dict(team.memberships.values_list("user", "role")) == {heir.pk: Role.OWNER, demoted.pk: Role.VIEWER}
    assert [token.name for token in ApiToken.objects.all()] == ["kept"]
    assert [invite.email for invite in TeamInvite.pending()] == ["open@example.org"]
    assert [link.label for link in answered.share_links.filter(revoked_at=None)] == ["kept"]
    assert publications.current(answered) is None


def test_a_restore_keeps_the_newer_password_and_second_factor(answered, tmp_path):
    user = answered.team.memberships.get().user

    def change_to(secret):
        user.set_password(secret)
        user.last_login = timezone.now()
        user.save()
        Authenticator.objects.update_or_create(user=user, type="totp", defaults={"data": {"secret": secret}})

    def is_now(secret):
        user.refresh_from_db()
        return user.check_password(secret) and Authenticator.objects.get(user=user).data == {"secret": secret}

    change_to("leaked")
    backups.back_up(tmp_path / "old.zip")
    change_to("safe")
    backups.restore(tmp_path / "old.zip")
    assert is_now("safe")

    # As when another server has gone on from this one, and its backup comes back.
    signed_in_here = user.last_login
    change_to("newest")
    backups.back_up(tmp_path / "new.zip")
    change_to("safe")
    type(user).objects.update(last_login=signed_in_here)
    backups.restore(tmp_path / "new.zip")
    assert is_now("newest")


def test_going_forward_to_a_later_backup_removes_nobody(answered, tmp_path):
    backups.back_up(tmp_path / "old.zip")
    newcomer = make_member(answered.team, Role.RESEARCHER)
    tokens.issue(answered.team, newcomer, "new", can_write=False)
    backups.back_up(tmp_path / "new.zip")
    backups.restore(tmp_path / "old.zip")
    backups.restore(tmp_path / "new.zip")
    assert ApiToken.objects.get().membership.user == newcomer
