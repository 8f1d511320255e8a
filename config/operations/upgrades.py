"""Creating and upgrading the tables. An upgrade is one transaction, so one that fails leaves the database as it was."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from config.operations import services
from surveys.refusal import Refusal

Table = type[models.Model]
_POSTGRESQL_LOCK = 0x636C6172


def upgrade_if_behind() -> None:
    if _pending_migrations():
        upgrade()


def upgrade() -> None:
    """Create or upgrade the tables, and install the built-in instruments. Processes that start together take turns."""
    with schema_transaction():
        if _pending_migrations() and applied_migrations() and services.is_running():
            # Its processes would go on writing to tables that they no longer understand.
            raise Refusal(
                "The database needs upgrading, but an earlier version of Clarimeter is using it. "
                "Stop serve, or web, worker and beat on every host, and try again."
            )
        apply_migrations()


@contextmanager
def schema_transaction() -> Iterator[None]:
    """A transaction that may change tables, and that only one process is in at a time."""
    is_sqlite = connection.vendor == "sqlite"
    # SQLite's own lock would do, except that it gives up after half a minute.
    lock = FileLock(settings.DATA_DIR / "migrate.lock") if is_sqlite else nullcontext()
    with lock, connection.constraint_checks_disabled(), transaction.atomic():
        if not is_sqlite:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_POSTGRESQL_LOCK])
        yield


def apply_migrations() -> None:
    """Bring the tables up to this version. Call it in a `schema_transaction`."""
    try:
        if not applied_migrations():
            _create_tables(_known_migrations())
        call_command(_Migrate(), verbosity=0, interactive=False)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise Refusal(
            f"The tables could not be brought up to date ({cause}). The database was not changed, so the version "
            "that last used it still can. Add --traceback for details."
        ) from error


class _Migrate(migrate.Command):
    def migration_progress_callback(self, action: str, *_: Any, **__: Any) -> None:
        # PostgreSQL alters no table whose deferred checks are waiting, and no commit comes between these migrations.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()


def applied_migrations() -> list[str]:
    return sorted(".".join(key) for key in MigrationRecorder(connection).applied_migrations())


def from_a_later_version(migrations: Collection[str]) -> bool:
    return not set(migrations) <= _known_migrations()


def _known_migrations() -> set[str]:
    on_disk = MigrationLoader(None).disk_migrations
    known = {*on_disk, *(key for migration in on_disk.values() for key in migration.replaces)}
    return {".".join(key) for key in known}


def _pending_migrations() -> list[Any]:
    _refuse_later_database()
    executor = MigrationExecutor(connection)
    return executor.migration_plan(executor.loader.graph.leaf_nodes())


def _refuse_later_database() -> None:
    if from_a_later_version(applied_migrations()):
        raise Refusal(
            "A later version of Clarimeter has upgraded this database. Use that version, or restore an earlier "
            "backup into an empty data folder or database."
        )


def tables() -> list[Table]:
    """The tables as the database has them now, which may be as an earlier version made them."""
    _refuse_later_database()
    loader = MigrationLoader(connection)
    state = loader.project_state([key for key in loader.applied_migrations if key in loader.graph.nodes])
    return [table for table in state.apps.get_models(include_auto_created=True) if not table._meta.proxy]


def rebuild_tables(migrations: Collection[str]) -> None:
    """Drop every table, and make those of the version that had these migrations. Call it in a `schema_transaction`."""
    with connection.schema_editor() as editor:
        for table in tables():
            if not table._meta.auto_created:  # A many-to-many table goes with its owner.
                editor.delete_model(table)
    _create_tables(migrations)


def _create_tables(migrations: Collection[str]) -> None:
    """Make at once the empty tables that these migrations lead to. Going through them takes several times as long.

    So a migration may change tables and move rows, but may add no row, index or trigger by code of its own.
    """
    loader, recorder = MigrationLoader(None), MigrationRecorder(connection)
    keys = [key for key in loader.graph.nodes if ".".join(key) in migrations]
    with connection.schema_editor() as editor:
        for table in loader.project_state(keys).apps.get_models():
            if table._meta.can_migrate(connection):
                editor.create_model(table)
    recorder.ensure_schema()
    recorder.flush()
    recorder.migration_qs.bulk_create(recorder.Migration(app=app, name=name) for app, name in keys)
