from importlib import import_module

from django.apps import AppConfig

from surveys.signals import erased

MODULES_WITH_JOBS = (
    "publishing.publications",
    "exports.preparation",
    "runs.work",
    "scale_building.work",
    "systems.trends",
    "systems.uploads",
)


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        from analysis.comments.collecting import erase
        from analysis.runs import dependants  # noqa: F401  It connects its receivers.
        from analysis.runs.scoring import forget

        for module in MODULES_WITH_JOBS:
            import_module(f"analysis.{module}")
        erased.connect(forget)
        erased.connect(erase)
