"""Reading the environment. A value that cannot work is refused by name, and never echoed, as it may hold a password."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int, lowest: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < lowest:
        raise ImproperlyConfigured(f"{name} must be a whole number, {lowest} or more.")
    return int(value)


def address(name: str, schemes: tuple[str, ...], example: str) -> str:
    value = text(name)
    with suppress(ValueError):
        parts = urlsplit(value)
        if not value or (parts.scheme in schemes and "://" in value and parts.port != 0):
            return value
    raise ImproperlyConfigured(f"{name} should look like {example}, with any # / ? or % in a password percent-encoded.")


def public_address() -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(text("CLARIMETER_URL", "http://127.0.0.1:8000").rstrip("/"))
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not any(parts[2:]):
            return parts
    raise ImproperlyConfigured("CLARIMETER_URL should look like https://surveys.example.org, with no path.")


def data_folder() -> Path:
    folder = Path(text("CLARIMETER_DATA_DIR") or platformdirs.user_data_dir("clarimeter")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot write to the data folder {folder} ({error.strerror}). Set CLARIMETER_DATA_DIR to another."
        ) from None
    return folder


def secret_key(key_file: Path, hosted: bool) -> str:
    key = text("CLARIMETER_SECRET_KEY")
    if not hosted:
        return key or _generated_key(key_file)
    if len(key) < 50 or len(set(key)) < 10 or key.startswith("django-insecure-"):
        raise ImproperlyConfigured(
            "Set CLARIMETER_SECRET_KEY to 50 or more random characters, the same on every host. "
            "`openssl rand -hex 32` makes one."
        )
    return key


def _generated_key(path: Path) -> str:
    if not path.exists():
        # Linking publishes the whole file or nothing, so processes that start together agree on one key.
        with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()


def database(folder: Path, threads: int) -> dict[str, Any]:
    url = address("DATABASE_URL", ("postgres", "postgresql"), "postgres://USER:PASSWORD@HOST:5432/NAME")
    if not url:
        file = folder / "clarimeter.sqlite3"
        if not file.exists():
            file.touch(0o600)  # The folder may be one that others can read.
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": file,
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
            },
        }
    given: dict[str, Any] = environ.Env.db_url_config(url, engine="config.postgresql")
    if not given["NAME"]:
        raise ImproperlyConfigured("DATABASE_URL names no database. End it with /NAME.")
    # Left to itself, the pool would wait ever longer between tries while the server is down.
    pool = {"min_size": 1, "max_size": threads + 8, "timeout": 10, "reconnect_timeout": 1}
    # A transaction pooler gives each transaction any server connection, so nothing may be left on one.
    given["DISABLE_SERVER_SIDE_CURSORS"] = bool(number("CLARIMETER_PGBOUNCER", 0, lowest=0))
    return given | {"OPTIONS": {"connect_timeout": 5, **given.get("OPTIONS", {}), "pool": pool}}


def mail() -> dict[str, Any]:
    schemes = ("smtp", "smtp+tls", "smtp+ssl", "consolemail", "filemail")
    url = address("EMAIL_URL", schemes, "smtp+tls://USER:PASSWORD@HOST:587")
    return environ.Env.email_url_config(url or "dummymail://")
