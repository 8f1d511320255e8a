"""A file of entries sent through the admin. Reading a table loads pandas, so a worker does it."""

from django.core.files import File
from django.db import transaction

from analysis.models import BenchmarkUpload
from analysis.systems import exchange
from surveys import jobs


@transaction.atomic
def send(file: File) -> BenchmarkUpload:
    exchange.check_size(file.size)
    BenchmarkUpload.objects.exclude(outcome="").delete()
    upload = BenchmarkUpload.objects.create(content=file.read())
    jobs.ask("benchmark upload", upload)
    return upload


def _end(upload: BenchmarkUpload, outcome: str, *, refused: bool) -> None:
    BenchmarkUpload.objects.filter(pk=upload.pk, outcome="").update(outcome=outcome, refused=refused, content=b"")


def _refuse(upload: BenchmarkUpload, why: str) -> None:
    _end(upload, f"Nothing was imported. {why}", refused=True)


@jobs.kind("benchmark upload", BenchmarkUpload, on_failure=_refuse)
def _read(upload: BenchmarkUpload, _lease: jobs.Lease) -> None:
    if not upload.outcome:
        _end(upload, str(exchange.import_entries(bytes(upload.content))), refused=False)
