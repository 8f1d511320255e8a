"""The `clarimeter` command, which is `manage.py` in a checkout."""

import io
import os
import sys
from importlib.metadata import version

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError

from config.assets import ASSETS, TEMPLATE_ENGINE
from surveys.refusal import Refusal

_APPS = {"Studies": ("analysis", "surveys"), "Running an installation": ("config",)}
_DJANGO_COMMANDS_WITH_TABLES = ("changepassword", "createsuperuser", "shell")
_WORK_ON_EARLIER_TABLES = ("backup", "restore")
"""These upgrade nothing first, so a backup taken just before an upgrade still suits the earlier version."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A study's title may have letters that the terminal lacks.
    try:
        _run(sys.argv[1] if sys.argv[1:] else "help")
    except (Refusal, ImproperlyConfigured) as refusal:
        if "--traceback" in sys.argv:
            raise
        sys.exit(str(refusal))
    except DatabaseError as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(f"The database cannot be used: {str(error).strip().splitlines()[0]}. {_database_advice()}")
    except KeyboardInterrupt:
        sys.exit(130)


def _run(name: str) -> None:
    if name in ("version", "--version"):
        return print(version("clarimeter"))
    if name == "analyse":
        return _analyse()
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    if name == "serve":
        return load_command_class("config", "serve").run_from_argv(sys.argv)
    django.setup()
    if name in ("help", "--help", "-h") and not sys.argv[2:]:
        return print(_overview())
    if _needs_tables(name) and name not in _WORK_ON_EARLIER_TABLES and not {"--help", "-h"} & set(sys.argv):
        from config.operations.upgrades import upgrade_if_behind

        upgrade_if_behind()
    return execute_from_command_line()


def _analyse() -> None:
    """A file needs no database, data folder or web apps, and loading those would take longer than the job."""
    settings.configure(TEMPLATES=[TEMPLATE_ENGINE], STATICFILES_DIRS=[ASSETS / "static"], USE_I18N=False)
    django.setup()
    load_command_class("analysis", "analyse").run_from_argv(sys.argv)


def _needs_tables(name: str) -> bool:
    return name in _DJANGO_COMMANDS_WITH_TABLES or any(get_commands().get(name) in apps for apps in _APPS.values())


def _overview() -> str:
    lines = ["Usage: clarimeter COMMAND [options]. Start with `clarimeter serve --demo`."]
    for heading, apps in _APPS.items():
        lines += ["", f"{heading}:"]
        for name in sorted(
            (name for name, app in get_commands().items() if app in apps), key=lambda n: (n != "serve", n)
        ):
            summary = load_command_class(get_commands()[name], name).help.partition(". ")[0].rstrip(".")
            lines.append(f"  {name:<18}{summary}.")
    lines += ["", "`clarimeter COMMAND --help` lists a command's options."]
    lines += ["`clarimeter help --commands` also lists Django's, such as changepassword, check and sendtestemail."]
    return "\n".join(lines)


def _database_advice() -> str:
    if os.environ.get("DATABASE_URL"):
        return "Check DATABASE_URL, and that the database exists, is running and has room."
    return f"Check that {settings.DATA_DIR} can be written to and has room, or restore a backup."
