"""The progress of purging a study, and of deleting large ones, whose own pages have gone already."""

from django.http import HttpRequest, HttpResponseBase

from surveys import jobs
from surveys.admin.pages import show, show_page, site_page, study_page
from surveys.fieldwork import withdrawal
from surveys.models import DeletedStudy, Role, Study


@site_page("deletions", "deletions/")
def deletions(request: HttpRequest) -> HttpResponseBase:
    under_way = [
        (study, jobs.state_of("deletion", study)) for study in DeletedStudy.within_reach(request.user, Role.OWNER)
    ]
    return show_page(request, "admin/studies/deletions.html", title="Deleting", under_way=under_way)


@study_page("purging", "participants/purge/progress/")
def purging(request: HttpRequest, study: Study) -> HttpResponseBase:
    job, last = jobs.state_of("purge", study), study.audit_entries.filter(what__startswith=withdrawal.PURGED).first()
    return show(request, study, "admin/fieldwork/purging.html", job=job, last=last)
