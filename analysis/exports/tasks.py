from celery import shared_task

from analysis.exports import preparation
from analysis.systems import trends, uploads


@shared_task(every=1, queue="heavy")
def prepare_downloads() -> None:
    preparation.prepare_next()


@shared_task(every=60, queue="quick")
def expire_downloads() -> None:
    preparation.expire()


@shared_task(every=1, queue="quick")
def draw_trends() -> None:
    trends.draw_next()


@shared_task(every=3, queue="heavy")
def read_benchmark_uploads() -> None:
    uploads.read_next()
