from django.apps import AppConfig

from surveys.signals import erased


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        from analysis.runs.scoring import forget
        from analysis.systems import dependants  # noqa: F401  It connects its receivers.

        erased.connect(forget)
