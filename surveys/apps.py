from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.core.management import call_command
from django.db.models.signals import m2m_changed, post_migrate, post_save

MODULES_WITH_JOBS = (
    "accounts.mailing",
    "fieldwork.allocation",
    "fieldwork.context",
    "fieldwork.invitations",
    "fieldwork.mailing",
    "fieldwork.reconciliation",
    "fieldwork.exclusions",
    "fieldwork.sqlite_log",
    "fieldwork.simulation",
    "fieldwork.withdrawal",
    "importing.work",
    "stimuli.collections",
    "studies.lifecycle",
)


class SurveysConfig(AppConfig):
    name = "surveys"

    def ready(self) -> None:
        from surveys.fieldwork.context import ask_to_adopt
        from surveys.models import Study, SystemVersion
        from surveys.studies.setup import renew_editions

        for module in MODULES_WITH_JOBS:
            import_module(f"surveys.{module}")
        post_migrate.connect(_complete_database, sender=self)
        m2m_changed.connect(renew_editions, sender=Study.excludes.through)
        for model in (Study, SystemVersion):
            post_save.connect(ask_to_adopt, sender=model)


def _complete_database(**_: Any) -> None:
    from surveys.studies.library import install_built_in

    call_command("createcachetable", verbosity=0)
    install_built_in()
