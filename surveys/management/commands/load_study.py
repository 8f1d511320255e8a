"""`load_study FILE_OR_TEMPLATE`: create a study, all or nothing."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand
from django.db import transaction

from surveys.accounts import teams
from surveys.models import Study, Team
from surveys.records import MAX_BYTES
from surveys.refusal import Refusal
from surveys.studies import files, lifecycle, templates, uploads

ACTOR = "command line"
FIRST_TEAM = "My team"


class Command(BaseCommand):
    help = "Create a study from a study file or a template."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source", metavar="FILE_OR_TEMPLATE", help=f"a YAML file, or {', '.join(templates.names())}"
        )
        parser.add_argument("--team", metavar="NAME", help="created if it is new; needed once there are several")
        parser.add_argument("--open", action="store_true", help="open the study to participants")

    def handle(self, *args: Any, **options: Any) -> None:
        stored: set[str] = set()
        try:
            with transaction.atomic():
                team = _team(options["team"])
                study = _create(options["source"], team, stored)
                if options["open"]:
                    lifecycle.open_study(study, ACTOR)
        except Refusal:
            if stored:
                uploads.discard_unused(team, stored)
            raise
        state = "Opened" if options["open"] else "Created a draft of"
        self.stdout.write(f"{state} '{study.title}' in the team '{study.team}'.\n{study.link}")


def _team(name: str | None) -> Team:
    name = (name or "").strip()
    found = list(Team.objects.filter(name__iexact=name) if name else Team.objects.all())
    if len(found) > 1 and name:
        raise Refusal(f"Several teams are called '{name}'. Rename one under Teams in the admin.")
    if len(found) > 1:
        raise Refusal(f"Say which team with --team: {', '.join(team.name for team in found)}.")
    if len(name) > 100:
        raise Refusal("A team's name may have at most 100 characters.")
    return found[0] if found else teams.create(name or FIRST_TEAM, User.objects.filter(is_superuser=True), ACTOR)


def _create(source: str, team: Team, stored: set[str]) -> Study:
    """Adds the study's stimulus files to `stored`, since a rollback does not remove them."""
    path = Path(source)
    if source in templates.names() and not path.is_file():
        return templates.create_from(source, team, ACTOR)
    try:
        with path.open("rb") as content:
            definition = files.read_study(content.read(MAX_BYTES + 1), team, path.parent)
    except FileNotFoundError:
        raise Refusal(f"'{source}' is neither a file nor a template ({', '.join(templates.names())}).") from None
    except OSError as error:
        raise Refusal(f"{error.filename or source} cannot be used: {error.strerror}.") from None
    except Refusal as refusal:
        raise Refusal(f"{path.name}: {refusal}") from None
    stored.update(name for condition in definition.conditions for name in condition.stimulus.files.values())
    return lifecycle.create(team, definition, ACTOR)
