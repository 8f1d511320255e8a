import io
import subprocess
import sys
from datetime import timedelta

import openpyxl
import pytest
import time_machine
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from analysis.exports import delivery, files, preparation
from analysis.exports.dataset import Choices
from analysis.models.downloads import Download, downloads_folder
from analysis.runs import runs
from surveys.fieldwork import withdrawal
from surveys.models import Role
from surveys.refusal import Refusal
from surveys.studies import lifecycle
from tests.factories import add_responses, make_member, make_study, make_team
from tests.publishing import publish
from tests.worker import do_one_job, skip_pauses


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def large(study, monkeypatch):
    """A study that counts as large."""
    monkeypatch.setitem(delivery.QUICK_RESPONSES, "data.csv", 3)
    monkeypatch.setattr("analysis.exports.dataset.BATCH", 2)
    monkeypatch.setattr("surveys.jobs.leases.SECONDS_BETWEEN_REPORTS", 0)
    add_responses(study, 6)
    return study


def address(study, name):
    return reverse("admin:study_download", args=[study.pk, name])


def stored_files():
    return [path for path in downloads_folder().rglob("*") if path.is_file()]


def downloads_logged(study):
    return [(entry.who, entry.what) for entry in study.audit_entries.filter(what__startswith="Downloaded")]


def test_a_small_file_comes_at_once_and_is_logged(study, owner, owner_client):
    [response] = add_responses(study, 1)
    sent = owner_client.get(address(study, "data.csv"), {"platform_ids": "yes"})
    assert sent["Content-Disposition"] == f'attachment; filename="{study.slug}-data.csv"'
    assert "no-store" in sent["Cache-Control"]
    assert response.participant.label in sent.getvalue().decode()
    assert downloads_logged(study) == [(owner.email, "Downloaded the data as CSV, with platform ids.")]
    assert not Download.objects.exists()


def test_a_large_file_is_prepared_once_and_logged_when_collected(large, owner, owner_client):
    page = owner_client.get(address(large, "data.csv"))["Location"]
    assert owner_client.get(address(large, "data.csv"))["Location"] == page
    assert "Waiting for a worker" in owner_client.get(page).text
    assert "still being prepared" in owner_client.get(f"{page}file", follow=True).text
    assert [do_one_job("download"), do_one_job("download")] == [True, False]
    assert "The file is ready" in owner_client.get(page).text
    assert downloads_logged(large) == []
    assert len(owner_client.get(f"{page}file").getvalue().splitlines()) == 7
    assert downloads_logged(large) == [(owner.email, "Downloaded the data as CSV.")]


def test_asking_again_replaces_the_earlier_file(large, owner):
    for _ in range(3):
        delivery.fetch(large, "data.csv", owner)
        do_one_job("download")
    preparation.expire()
    assert len(stored_files()) == Download.objects.count() == 1


def test_progress_is_stored_as_the_rows_are_read(large, owner, monkeypatch):
    download, seen, stream = delivery.fetch(large, "data.csv", owner), [], files.stream_csv

    def watched(data):
        for chunk in stream(data):
            seen.append(Download.objects.get(pk=download.pk).percent)
            yield chunk

    monkeypatch.setattr(files, "stream_csv", watched)
    do_one_job("download")
    assert seen == [0, 0, 33, 66]


def test_only_the_researcher_who_asked_reaches_a_prepared_file(large, team, owner, client):
    download = delivery.fetch(large, "data.csv", owner)
    do_one_job("download")
    outsider = make_member(other_team := make_team("Rivals"))
    link = reverse("admin:study_prepared_file", args=[large.pk, download.pk])
    borrowed = reverse("admin:study_prepared_file", args=[make_study(other_team).pk, download.pk])
    for user, url in [(outsider, link), (outsider, borrowed), (make_member(team, Role.RESEARCHER), link)]:
        client.force_login(user)
        assert not client.get(url).streaming
    client.force_login(owner)
    assert client.get(link).getvalue()
    team.memberships.filter(user=owner).update(role=Role.VIEWER)
    assert client.get(link).status_code == 404
    with pytest.raises(Refusal):
        delivery.collect(download, owner)


def test_a_viewer_gets_the_shared_report_and_nothing_else(team, client):
    study = make_study(team, groups=["Customers", "Staff", "Auditors"])
    for seed, (group, number) in enumerate({"Customers": 20, "Staff": 10, "Auditors": 2}.items()):
        add_responses(study, number, group=group, condition="Praised", seed=seed)
    viewer, researcher = make_member(team, Role.VIEWER), make_member(team, Role.RESEARCHER)
    client.force_login(viewer)
    assert "No report is published" in client.get(address(study, "report.html"), follow=True).text
    publish(study)
    page = client.get(reverse("admin:study_downloads", args=[study.pk])).text
    assert [name for name in files.OFFERS if name in page] == ["report.pdf", "report.html", "tables.xlsx"]
    for name in set(files.OFFERS) - {"report.pdf", "report.html", "tables.xlsx"}:
        assert client.get(address(study, name)).status_code == 404
        with pytest.raises(Refusal):
            delivery.fetch(study, name, viewer)
    shared = client.get(address(study, "report.html")).getvalue().decode()
    assert "hides any group" in shared and "Auditors" not in shared
    assert b"Auditors" in delivery.fetch(study, "report.html", researcher).content.read()
    with pytest.raises(Refusal):
        delivery.fetch(study, "report.html", make_member(make_team("Rivals")))

    add_responses(study, 1, seed=9)
    behind = delivery.fetch(study, "results.json", researcher, Choices(platform_ids=True))
    assert isinstance(behind, Download) and not behind.platform_ids


def test_an_erasure_deletes_prepared_files(large, owner):
    download = delivery.fetch(large, "data.csv", owner)
    do_one_job("download")
    assert stored_files()
    withdrawal.erase(large.participants.first(), owner)
    assert not stored_files()
    with pytest.raises(Refusal, match="erased"):
        delivery.collect(download, owner)


@pytest.mark.parametrize("chunks_before", [0, 2, 4])
def test_a_file_being_written_during_an_erasure_is_written_again_without_the_person(
    large, owner, monkeypatch, chunks_before
):
    leaver = large.participants.order_by("pk")[0]
    label, download, stream = leaver.label, delivery.fetch(large, "data.csv", owner), files.stream_csv

    def interrupted(data):
        chunks = stream(data)
        yield from (next(chunks) for _ in range(chunks_before))
        withdrawal.erase(leaver, owner)
        yield from chunks

    with monkeypatch.context() as patch:
        patch.setattr(files, "stream_csv", interrupted)
        do_one_job("download")
    assert not stored_files()
    do_one_job("download")
    with delivery.collect(download, owner).content as file:
        content = file.read().decode()
    assert label not in content and len(content.splitlines()) == 6


def test_a_file_finished_before_an_erasure_commits_is_deleted_too(large, owner, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        withdrawal.erase(large.participants.first(), owner)
        delivery.fetch(large, "data.csv", owner)
        do_one_job("download")
        assert stored_files()
    assert not stored_files() and not Download.objects.exists()


def test_deleting_a_study_deletes_its_files(large, owner):
    delivery.fetch(large, "data.csv", owner)
    do_one_job("download")
    lifecycle.delete_study(large, owner)
    assert not stored_files()


def test_files_expire_and_strays_are_swept(large, owner):
    download = delivery.fetch(large, "data.csv", owner)
    do_one_job("download")
    (stray := downloads_folder(large.pk, "a-dead-worker's")).mkdir()
    preparation.expire()
    assert len(stored_files()) == 1 and not stray.exists()
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        with pytest.raises(Refusal, match="expired"):
            delivery.collect(download, owner)
        preparation.expire()
    assert not stored_files() and not Download.objects.exists()


def test_a_dead_worker_s_file_is_taken_up_again_but_not_for_ever(large, owner, monkeypatch):
    def die(*_):
        raise SystemExit

    download = delivery.fetch(large, "data.csv", owner)
    monkeypatch.setattr(files, "write", die)
    for attempt in range(3):
        with time_machine.travel(timezone.now() + attempt * timedelta(minutes=4)):
            with pytest.raises(SystemExit):
                do_one_job("download")
            assert not do_one_job("download")
    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        do_one_job("download")
    with pytest.raises(Refusal, match="stopped each time"):
        delivery.collect(download, owner)


def test_a_failure_leaves_a_message_and_no_file(large, owner, monkeypatch):
    def fail(data):
        yield b"half"
        raise OSError("No space left on device")

    download = delivery.fetch(large, "data.csv", owner)
    monkeypatch.setattr(files, "stream_csv", fail)
    skip_pauses("download")
    assert not stored_files()
    with pytest.raises(Refusal, match="went wrong"):
        delivery.collect(download, owner)


def test_a_simulated_study_s_files_are_named_so(team, owner):
    file = delivery.fetch(study := make_study(team, simulated=True), "data.xlsx", owner)
    assert file.name == f"{study.slug}-simulated-data.xlsx"
    assert openpyxl.load_workbook(io.BytesIO(file.content.read())).sheetnames == ["Simulated data", "Codebook"]


WEB_PROCESS = """
import sys, django
from django.conf import settings
settings.DATABASES["default"]["NAME"] = sys.argv[1]
django.setup()
from django.contrib.auth.models import User
from django.test import Client
client = Client(headers={"host": "localhost"})
client.force_login(User.objects.get(pk=sys.argv[2]))
print([client.get(url, follow=True).status_code for url in sys.argv[3:]].count(200))
print(sorted({"numpy", "pandas", "scipy", "matplotlib"} & set(sys.modules)))
"""


def test_a_web_process_serves_all_of_this_without_the_scientific_stack(transactional_db):
    study = make_study(system={"name": "Quotes", "version": "1"})
    owner, system = make_member(study.team), study.system_version.system
    owner.is_superuser = True
    owner.save()
    add_responses(study, 6)
    runs.up_to_date(study)
    urls = [address(study, name) for name in files.offered(study, Role.OWNER)]
    urls += [reverse(f"admin:{name}", args=[system.pk]) for name in ("system", "system_versions", "system_benchmark")]
    urls += [reverse("admin:benchmark"), reverse("admin:benchmark_export")]
    command = [sys.executable, "-c", WEB_PROCESS, str(connection.settings_dict["NAME"]), str(owner.pk), *urls]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == [str(len(urls)), "[]"]


def test_the_browser_gets_a_prepared_file_without_another_click(browser, live_server, client):
    study = make_study()
    add_responses(study, 3)
    client.force_login(make_member(study.team))
    page = browser.new_page()
    page.context.add_cookies(
        [{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.goto(live_server.url + reverse("admin:study_downloads", args=[study.pk]))
    page.get_by_label("Add platform ids").check()
    page.get_by_role("button", name="SPSS").click()
    page.get_by_text("Waiting for a worker").wait_for()
    with page.expect_download() as arrival:
        do_one_job("download")
    assert arrival.value.suggested_filename == f"{study.slug}-data.sav"
    assert b"platform_id" in arrival.value.path().read_bytes()
