from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.utils import timezone

from config.operations.backups import back_up
from config.operations.upgrades import applied_migrations
from surveys.models import Team
from surveys.refusal import Refusal


class Command(BaseCommand):
    help = "Write every study, account and upload to one file, while Clarimeter runs."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="A new .zip file, or a folder in which to make a dated one.")

    def handle(self, *, file: Path, **_: Any) -> None:
        if file.is_dir():
            file /= f"clarimeter-{timezone.now():%Y-%m-%d-%H%M%S}.zip"
        if file.exists():
            raise Refusal(f"{file} already exists. Choose another name, or give a folder.")
        if file.resolve().is_relative_to(settings.MEDIA_ROOT):
            raise Refusal(f"{file} is among the uploads that it would copy. Choose another folder.")
        if not (applied_migrations() and Team.objects.exists()):
            raise Refusal("There is nothing to back up here. Check CLARIMETER_DATA_DIR and DATABASE_URL.")
        try:
            back_up(file)
        except OSError as error:
            raise Refusal(f"Cannot write {file} ({error.strerror}). Choose another folder.") from None
        self.stdout.write(f"Wrote {file}. It holds answers, contact details and password hashes, so keep it safe.")
