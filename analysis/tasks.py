from celery import shared_task

from analysis.runs import work


@shared_task(every=2, queue="quick")
def score_responses() -> None:
    work.do_quick_work()


@shared_task(every=2, queue="heavy")
def analyse_studies() -> None:
    work.do_heavy_work()
