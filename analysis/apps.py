from django.apps import AppConfig

from surveys.signals import erased


class AnalysisConfig(AppConfig):
    name = "analysis"

    def ready(self) -> None:
        from analysis.runs import dependants, work  # noqa: F401  They register receivers and kinds of job.
        from analysis.runs.scoring import forget

        erased.connect(forget)
