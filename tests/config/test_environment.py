import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from config import environment

ROOT = Path(__file__).parents[2]
READERS = {
    "DATABASE_URL": lambda: environment.database(Path(), 4),
    "EMAIL_URL": environment.mail,
    "CLARIMETER_URL": environment.public_address,
    "CLARIMETER_WEB_THREADS": lambda: environment.number("CLARIMETER_WEB_THREADS", 4),
    "CLARIMETER_SECRET_KEY": lambda: environment.secret_key(Path(), hosted=True),
}


def test_every_setting_is_documented_and_no_other():
    source = "".join(
        path.read_text() for package in ("config", "surveys", "analysis") for path in (ROOT / package).rglob("*.py")
    )
    read = set(re.findall(r'"(CLARIMETER_[A-Z_]+|(?:DATABASE|REDIS|EMAIL)_URL)"', source))
    assert read == set(re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs/settings.md").read_text(), re.MULTILINE))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "hunter2"),
        ("DATABASE_URL", "mysql://me:hunter2@localhost/surveys"),
        ("DATABASE_URL", "postgres://me:hunter2#1@localhost/surveys"),
        ("DATABASE_URL", "postgres://me:hunter2@localhost"),
        ("EMAIL_URL", "me:hunter2@localhost"),
        ("CLARIMETER_URL", "surveys.example.net"),
        ("CLARIMETER_URL", "https://example.org/surveys"),
        ("CLARIMETER_WEB_THREADS", "many"),
        ("CLARIMETER_SECRET_KEY", "hunter2"),
        ("CLARIMETER_SECRET_KEY", "ab" * 40),
    ],
)
def test_a_bad_value_is_refused_by_name_and_not_echoed(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        READERS[name]()
    assert value not in str(refusal.value)


def test_a_generated_key_is_kept_and_private(tmp_path):
    kept = tmp_path / "key"
    assert environment.secret_key(kept, hosted=False) == environment.secret_key(kept, hosted=False)
    assert kept.stat().st_mode & 0o077 == 0


def test_sqlite_flushes_every_commit_to_disk(monkeypatch, tmp_path):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    database = environment.database(tmp_path, 4)
    with closing(sqlite3.connect(database["NAME"])) as connection:
        connection.execute("PRAGMA synchronous=OFF")
        connection.executescript(database["OPTIONS"]["init_command"])
        assert connection.execute("PRAGMA synchronous").fetchone() == (2,)  # FULL, in SQLite's documentation.
