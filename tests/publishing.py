"""Publishing as a researcher does it, with the worker in the test's own process."""

from analysis.publishing import publications
from tests.worker import do_jobs


def preview(study, run=None):
    draft = publications.preview(study, run)
    do_jobs(publications.PREVIEW)
    draft.refresh_from_db()
    return draft


def publish(study, run=None):
    draft = preview(study, run)
    publications.publish(draft, "test")
    draft.refresh_from_db()
    return draft
