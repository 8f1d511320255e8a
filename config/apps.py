from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        from config.operations import housekeeping  # noqa: F401  It registers its kind of job.
