from datetime import timedelta

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from config.operations import heartbeats
from config.operations.housekeeping import forget_expired
from surveys import jobs
from surveys.refusal import Refusal


def test_only_a_superuser_sees_the_page(owner_client):
    assert owner_client.get(reverse("admin:operator")).status_code == 404


def test_it_tells_a_stopped_worker_from_a_busy_one_and_from_a_silent_scheduler(admin_client):
    earlier = timezone.now() - timedelta(minutes=5, seconds=1)
    assert admin_client.get(reverse("admin:operator")).text.count("Never started") == 3
    heartbeats.store(heartbeats.Heartbeat("quick", at=earlier))
    heartbeats.store(heartbeats.Heartbeat("mail", last_message_at=earlier))
    heartbeats.store(heartbeats.Heartbeat("heavy", task="validate", last_message_at=earlier))
    page = admin_client.get(reverse("admin:operator")).text.replace("\xa0", " ")
    assert "Stopped</strong> 5 minutes ago" in page
    assert "Getting no messages</strong> for 5 minutes" in page
    assert "busy for 5 minutes" in page
    assert "No mail server is set up" in page


def test_status_and_the_page_give_the_age_of_the_oldest_due_job(study, admin_client, time_machine, capsys):
    time_machine.move_to(timezone.now(), tick=False)
    jobs.ask("rescreening", study)
    time_machine.shift(timedelta(seconds=150))
    for queue in ("quick", "mail", "heavy"):
        heartbeats.store(heartbeats.Heartbeat(queue))
    call_command("status")
    assert "heavy queue has been due for 150 s" in capsys.readouterr().out
    page = admin_client.get(reverse("admin:operator")).text.replace("\xa0", " ")
    assert "Jobs: rescreening</th><td>1 due, the oldest for 2 minutes" in page


def test_expired_rate_limits_are_forgotten(db, time_machine):
    from django.core.cache import cache
    from django.db import connection

    cache.set("sign-in:192.0.2.1", 1, timeout=60)
    cache.set("lasting", 1, timeout=600)
    time_machine.move_to(timezone.now() + timedelta(minutes=2))
    forget_expired()
    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key FROM clarimeter_cache")
        assert cursor.fetchall() == [(":1:lasting",)]


def test_a_worker_that_keeps_restarting_does_not_pass_for_a_sound_one(db, time_machine):
    for _ in range(4):
        time_machine.move_to(timezone.now() + timedelta(seconds=30))
        heartbeats.store(heartbeats.first_heartbeat("quick"))
    with pytest.raises(Refusal, match="quick worker gets no messages"):
        call_command("status")
    time_machine.move_to(timezone.now() + timedelta(hours=1))
    assert not heartbeats.first_heartbeat("quick").gets_no_messages


def test_a_message_that_reached_one_of_two_workers_on_a_queue_counts_for_both(db, time_machine):
    passed_over = heartbeats.Heartbeat("quick")
    for _ in range(4):
        time_machine.move_to(timezone.now() + timedelta(seconds=30))
        heartbeats.renew(heartbeats.Heartbeat("quick"))
        heartbeats.renew(passed_over)
    assert not heartbeats.latest("quick").gets_no_messages
    for _ in range(3):
        time_machine.move_to(timezone.now() + timedelta(seconds=30))
        heartbeats.renew(passed_over)
    assert heartbeats.latest("quick").gets_no_messages
