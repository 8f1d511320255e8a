from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand

from config import environment
from config.operations import backups, held_mail, upgrades
from config.operations.services import is_running, sole_use_of_data_folder
from surveys.models import Response, Study
from surveys.refusal import Refusal


class Command(BaseCommand):
    help = "Load a backup of this or an earlier version into SQLite or PostgreSQL. Stop Clarimeter first."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="A file made by `backup`.")
        parser.add_argument("--replace", action="store_true", help="Delete the studies and accounts that are here.")

    def handle(self, *, file: Path, replace: bool, **_: Any) -> None:
        if not replace and upgrades.applied_migrations() and _is_in_use():
            raise Refusal("This installation is in use. Restore into a new one, or add --replace to overwrite it.")
        if is_running():
            # They remember studies by ids that the backup may give to others.
            raise Refusal("Clarimeter is running. Stop serve, or web, worker and beat on every host, then restore.")
        try:
            with sole_use_of_data_folder():
                key = backups.restore(file)
        except OSError as error:
            raise Refusal(f"Cannot restore: {error}. The database was not changed.") from None
        self.stdout.write(f"Restored. Studies: {Study.objects.count():,}. Responses: {Response.objects.count():,}.")
        if held := held_mail.warning():
            self.stdout.write(held)
        if key:
            self._keep(key)

    def _keep(self, key: str) -> None:
        settings.SECRET_KEY_FILE.touch(0o600)
        settings.SECRET_KEY_FILE.write_text(key)
        if environment.text("CLARIMETER_SECRET_KEY") not in ("", key):
            self.stdout.write(
                "This backup has another key. Before you start, set CLARIMETER_SECRET_KEY to the text in "
                f"{settings.SECRET_KEY_FILE}."
            )


def _is_in_use() -> bool:
    return Study.objects.exists() or User.objects.filter(last_login__isnull=False).exists()
