"""Upgrades that must not happen, or that fail. `tests/upgrade` has the one that succeeds."""

import json
import shutil
from copy import copy
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from tests.installation import MANAGE, Installation

RELEASE = Path(__file__).parents[2] / "upgrade/0.1.0"
MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = {last!r}
    operations = [migrations.RunSQL({statements!r})]
"""


@pytest.fixture
def released(tmp_path):
    with Installation.on_the_tests_kind_of_database(tmp_path / "data") as installation:
        installation.load_release(RELEASE)
        yield installation


def with_later_version(installation, folder, *statements):
    """The same installation, run from a copy of the source that has one more migration."""
    for part in ("config", "surveys", "analysis", "static"):
        shutil.copytree(MANAGE.with_name(part), folder / part)
    last = MigrationLoader(None).graph.leaf_nodes()
    (folder / "surveys/migrations/9999_later.py").write_text(MIGRATION.format(last=last, statements=list(statements)))
    later = copy(installation)
    later.manage = shutil.copy(MANAGE, folder)
    return later


def contents(backup):
    with ZipFile(backup) as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    return found | {"manifest.json": json.loads(found["manifest.json"])["migrations"]}


def test_an_upgrade_or_a_restore_that_fails_at_its_last_step_changes_nothing(released, tmp_path):
    faulty = with_later_version(released, tmp_path / "faulty", "DELETE FROM surveys_contact", "SELECT * FROM nowhere")
    released.run("backup", tmp_path / "before.zip")
    for command in (["setup"], ["restore", RELEASE / "backup.zip", "--replace"]):
        assert "The database was not changed" in faulty.refusal(*command)
    released.run("backup", tmp_path / "after.zip")
    assert contents(tmp_path / "after.zip") == contents(tmp_path / "before.zip")
    # Nor did `backup` upgrade anything, so the release could restore these files.
    assert contents(tmp_path / "after.zip")["manifest.json"] == contents(RELEASE / "backup.zip")["manifest.json"]


@pytest.mark.parametrize("lock", ["serve.lock", "running/web.lock"])
def test_no_command_upgrades_tables_that_the_earlier_version_is_using(released, lock):
    with FileLock(released.folder / lock):
        assert "an earlier version of Clarimeter is using it" in released.refusal("benchmark", "releases")


def test_an_earlier_backup_replaces_an_upgraded_installation_and_a_later_version_is_refused(released, tmp_path):
    later = with_later_version(released, tmp_path / "later", "SELECT 1")
    released.run("load_study", "xeq-quick", "--team", "Lending")
    assert "Studies: 7." in later.run("restore", RELEASE / "backup.zip", "--replace")
    later.run("backup", tmp_path / "later.zip")
    assert "A later version of Clarimeter has upgraded" in released.refusal("setup")
    assert "is from a later version" in released.refusal("restore", tmp_path / "later.zip", "--replace")
