"""`load_study FILE_OR_TEMPLATE`: create a study or update one, all or nothing."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand
from django.db import transaction

from surveys.accounts import teams
from surveys.definitions import untranslated
from surveys.models import Study, Team
from surveys.records import MAX_BYTES, read_yaml
from surveys.refusal import Refusal
from surveys.sentences import listed
from surveys.studies import files, lifecycle, revisions, storage, templates, uploads
from surveys.studies.history import History

ACTOR = "command line"
FIRST_TEAM = "My team"


class Command(BaseCommand):
    help = "Create a study from a study file or a template, or apply a file to the study of its slug."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source", metavar="FILE_OR_TEMPLATE", help=f"a YAML file, or {', '.join(templates.names())}"
        )
        parser.add_argument("--team", metavar="NAME", help="created if it is new; needed once there are several")
        parser.add_argument("--open", action="store_true", help="open the study to participants")
        parser.add_argument("--update", action="store_true", help="apply the file to the existing study of its slug")
        parser.add_argument(
            "--same-meaning", action="store_true", help="with --update: what is reworded means what it did before"
        )
        parser.add_argument(
            "--confirm-language",
            metavar="CODE",
            action="append",
            default=[],
            help="with --update: this language's outdated translations are still right",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not options["update"] and (options["same_meaning"] or options["confirm_language"]):
            raise Refusal("--same-meaning and --confirm-language go with --update.")
        stored: dict[Team, set[str]] = {}
        try:
            with transaction.atomic():
                study, outcome = _update(options, stored) if options["update"] else _create(options, stored)
                if options["open"]:
                    lifecycle.open_study(study, ACTOR)
        except Refusal:
            # A rollback does not remove the stimulus files.
            for team, names in stored.items():
                uploads.discard_unused(team, names)
            raise
        for gap in untranslated.gaps(storage.definition_of(study)):
            self.stderr.write(f"Not yet in '{gap.language}': {gap.parts}. Participants see these as written.")
        self.stdout.write(f"{outcome}\n{study.link}")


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


def _create(options: dict[str, Any], stored: dict[Team, set[str]]) -> tuple[Study, str]:
    source, team = options["source"], _team(options["team"])
    if source in templates.names() and not Path(source).is_file():
        study = templates.create_from(source, team, ACTOR)
    else:
        with _reading(source) as data:
            definition = files.parse_study(data, team, Path(source).parent)
        stored[team] = definition.files
        study = lifecycle.create(team, definition, ACTOR)
    return study, f"{'Opened' if options['open'] else 'Created a draft of'} '{study.title}' in the team '{team}'."


def _update(options: dict[str, Any], stored: dict[Team, set[str]]) -> tuple[Study, str]:
    with _reading(options["source"]) as data:
        slug = str(data.get("slug", "")).strip() if isinstance(data, dict) else ""
        studies = Study.objects.filter(team__name__iexact=options["team"].strip()) if options["team"] else Study.objects
        if not (study := studies.filter(slug__iexact=slug).first()):
            raise Refusal(f"there is no study '{slug}' to update. Check the slug and the team, or leave out --update.")
        definition = files.parse_study(data, study.team, Path(options["source"]).parent)
    stored[study.team], before = definition.files, History(study).past
    same, checked = options["same_meaning"], [code.lower() for code in options["confirm_language"]]
    if not files.update_study(study, data, definition, ACTOR, same_meaning=same, checked=checked):
        study.refresh_from_db()
        return study, f"'{study.title}' is as the file says already."
    lines, revision = [f"Updated '{study.title}'."], study.revision
    assert revision
    reworded = revisions.rewordings([each.pk for each in reversed(before)], revisions.fields_in(revision.pk))
    if not revision.same_meaning and (keys := [after.key for _, after in reworded]):
        lines.append(
            f"Reworded, and taken to have a new meaning: {listed(keys)}. "
            "If the meaning is the same, say so in the admin under Design, History."
        )
    if withheld := [code for code in revision.flow.languages if code not in revision.flow.offered_languages]:
        lines.append(
            f"Not offered until its consent text is translated again, "
            f"or confirmed with --confirm-language: {listed(withheld)}."
        )
    return study, "\n".join(lines)


@contextmanager
def _reading(source: str) -> Iterator[Any]:
    """Gives the file's data. A refusal in the block gets the file's name."""
    try:
        with Path(source).open("rb") as content:
            yield read_yaml(content.read(MAX_BYTES + 1))
    except FileNotFoundError:
        raise Refusal(f"'{source}' is neither a file nor a template ({', '.join(templates.names())}).") from None
    except OSError as error:
        raise Refusal(f"{error.filename or source} cannot be used: {error.strerror}.") from None
    except Refusal as refusal:
        raise Refusal(f"{Path(source).name}: {refusal}") from None
