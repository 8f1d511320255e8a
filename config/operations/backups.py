"""A backup is a zip of every table, a row per line, with the uploaded files. Either database can read it."""

import json
import os
import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile
from zlib import error as InflateError

from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction
from django.db.models.functions import Cast
from django.utils import timezone

from config.operations import held_mail, since_backup, upgrades
from config.operations.upgrades import Table
from surveys.models.bulk import insert_rows
from surveys.refusal import Refusal

_ROWS_AT_ONCE = 1000


def back_up(path: Path) -> None:
    """Write a backup. The file appears whole or not at all, and only its owner can read it."""
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                _write(archive)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def restore(path: Path) -> str:
    """Replace every row and upload with the backup's, and return the key that it kept, if any.

    An earlier version's rows go into that version's tables, and are then upgraded as they would have been in place.
    What was erased or revoked here since the backup stays so, and overdue mail is held.
    """
    try:
        with ZipFile(path) as archive:
            manifest = _checked_manifest(archive)
            key, migrations = manifest["secret_key"], manifest["migrations"]
            with upgrades.schema_transaction():
                facts = since_backup.read() if upgrades.applied_migrations() else since_backup.Facts()
                if migrations != upgrades.applied_migrations():
                    upgrades.rebuild_tables(migrations)
                _replace_rows(archive)
                strays = set(_uploads()) - _extract_uploads(archive)
                upgrades.apply_migrations()
                since_backup.apply(facts)
                held_mail.hold()
    except (BadZipFile, InflateError, KeyError, json.JSONDecodeError):
        raise Refusal(f"{path} is damaged, or was not made by `backup`. Nothing was changed.") from None
    for stray in strays:
        stray.unlink(missing_ok=True)
    return key


def _columns(table: Table) -> list[Any]:
    return sorted(table._meta.local_concrete_fields, key=lambda field: field.column)


def _uploads() -> list[Path]:
    return [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


def _write(archive: ZipFile) -> None:
    # Files come and go meanwhile. Copying them on both sides of the snapshot gets every one that its rows mention.
    _add_uploads(archive)
    with _snapshot():
        manifest = {
            "made": timezone.now().isoformat(),
            "migrations": upgrades.applied_migrations(),
            "secret_key": _generated_key(),
        }
        archive.writestr("manifest.json", json.dumps(manifest))
        _add_uploads(archive)
        for table in upgrades.tables():
            with archive.open(f"tables/{table._meta.db_table}.jsonl", "w", force_zip64=True) as entry:
                _dump(table, entry)


def _generated_key() -> str:
    """The secret key, if Clarimeter generated it. One that the operator set stays out of the backup."""
    file = settings.SECRET_KEY_FILE
    return settings.SECRET_KEY if file.exists() and file.read_text() == settings.SECRET_KEY else ""


def _add_uploads(archive: ZipFile) -> None:
    sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    for path in _uploads():
        name = f"files/{path.relative_to(settings.MEDIA_ROOT).as_posix()}"
        # A file caught half-written is added again, and the later entry wins.
        with suppress(FileNotFoundError), warnings.catch_warnings(action="ignore"):
            if sizes.get(name) != path.stat().st_size:
                archive.write(path, name, ZIP_STORED)


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read inside sees the database as the first one did, and holds up no writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _dump(table: Table, entry: IO[bytes]) -> None:
    columns = _columns(table)
    # As text, JSON keeps its null apart from SQL's, and needs no parsing.
    wanted = [Cast(field.attname, models.TextField()) if _is_json(field) else field.attname for field in columns]
    rows = table._base_manager.order_by("pk").values_list(*wanted).iterator(_ROWS_AT_ONCE)
    encode = json.JSONEncoder(default=_as_text).encode
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        entry.write("".join(f"{encode(row)}\n" for row in batch).encode())


def _is_json(field: Any) -> bool:
    return isinstance(field, models.JSONField)


def _as_text(value: Any) -> str:
    """In the form that its field's `to_python` reads."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _checked_manifest(archive: ZipFile) -> dict[str, Any]:
    if archive.testzip():
        raise BadZipFile
    manifest = json.loads(archive.read("manifest.json"))
    if upgrades.from_a_later_version(manifest["migrations"]):
        raise Refusal("This backup is from a later version of Clarimeter. Upgrade Clarimeter, then restore it.")
    return manifest


def _replace_rows(archive: ZipFile) -> None:
    tables = upgrades.tables()
    names = [table._meta.db_table for table in tables]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), names))
    for table in tables:
        with archive.open(f"tables/{table._meta.db_table}.jsonl") as entry:
            insert_rows(table, _columns(table), _read(table, entry))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)
        cursor.execute("ANALYZE")
    connection.check_constraints()


def _read(table: Table, entry: IO[bytes]) -> Iterator[list[Any]]:
    database = connections[connection.alias]
    plain = (models.JSONField, models.CharField, models.TextField, models.IntegerField, models.BooleanField)
    typed = [(at, field) for at, field in enumerate(_columns(table)) if not isinstance(field, plain)]
    for line in entry:
        row = json.loads(line)
        for at, field in typed:
            if isinstance(row[at], str) and not isinstance(field, models.FileField):
                row[at] = field.get_db_prep_save(field.to_python(row[at]), database)
        yield row


def _extract_uploads(archive: ZipFile) -> set[Path]:
    extracted = set()
    Path(settings.MEDIA_ROOT).mkdir(0o700, exist_ok=True)  # The data folder may be one that others can read.
    for entry in archive.infolist():
        if entry.filename.startswith("files/"):
            entry.filename = entry.filename.removeprefix("files/")
            extracted.add(Path(archive.extract(entry, settings.MEDIA_ROOT)))
    return extracted
