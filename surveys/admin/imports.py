"""Uploading a file of responses, confirming how it is read, and undoing it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from surveys.admin.pages import show, study_page
from surveys.importing import batches
from surveys.importing.forms import MappingForm, UploadForm
from surveys.importing.options import Options
from surveys.importing.summary import Summary
from surveys.models import Study
from surveys.models.imports import ImportBatch
from surveys.refusal import Refusal
from surveys.tables import limits


def _may_import(study: Study) -> bool:
    """A study that has collected its own responses seldom imports any."""
    return study.imports.exists() or not study.responses.exists()


@study_page("study_imports", "imports/", tab="Import", order=45, in_use=_may_import)
def imports(request: HttpRequest, study: Study) -> HttpResponseBase:
    form = UploadForm(study, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        mapping = form.cleaned_data.get("mapping")
        options = batches.saved_options(study, mapping) if mapping else None
        batch = batches.upload(study, form.cleaned_data["file"], request.user, options)
        return redirect("admin:study_import", study.pk, batch.pk)
    earlier = study.imports.defer("summary", "options", "extended", "row_digests")
    return show(request, study, "admin/imports/upload.html", form=form, batches=earlier, limits=limits.STATEMENT)


@study_page("study_import", "imports/<int:batch_id>/")
def one_import(request: HttpRequest, study: Study, batch_id: int) -> HttpResponseBase:
    batch = get_object_or_404(study.imports, pk=batch_id)
    summary, action = Summary.model_validate(batch.summary), request.POST.get("action")
    if action == "discard":
        batches.discard(batch)
        messages.success(request, "The file was deleted, and nothing was imported.")
        return redirect("admin:study_imports", study.pk)
    if action == "undo":
        batches.undo(batch, request.user)
    elif batch.state == ImportBatch.State.READY:
        return _confirmation(request, study, batch, summary)
    if request.method == "POST":
        return redirect(request.path)
    page = show(request, study, "admin/imports/status.html", batch=batch, summary=summary)
    if batch.is_working:
        page["Refresh"] = "1"
    return page


def _confirmation(request: HttpRequest, study: Study, batch: ImportBatch, summary: Summary) -> HttpResponseBase:
    posted, version = request.method == "POST", batch.changed_at.isoformat()
    if posted and request.POST.get("version") != version:
        messages.warning(request, "The file has been read again since that page was shown. Check it as it is now.")
        return redirect(request.path)
    instruments, review = batches.instruments_of(study)
    options = Options.parse(batch.options | {"content_validity": review})
    form = MappingForm(summary, options, instruments, request.POST if posted else None)
    if form.is_valid() and (name := form.cleaned_data["save_as"]):
        try:
            batches.save_mapping(study, name, form.corrected(pin=True), replace=form.cleaned_data["replace"])
            messages.success(request, f"Saved the mapping '{name}'.")
        except Refusal as refusal:
            form.add_error("save_as", str(refusal))
    if not form.is_valid():
        context = {"batch": batch, "summary": summary, "form": form, "version": version}
        return show(request, study, "admin/imports/confirm.html", **context)
    importing = request.POST.get("action") == "import"
    if importing and not form.is_corrected:
        batches.confirm(batch)
    else:
        # Where something needs a decision, leaving a suggested column as it is accepts it.
        batches.correct(batch, form.corrected(pin=any(problem.suggests for problem in summary.problems)))
        if importing:
            messages.warning(request, "Nothing is imported yet. Check the result of your changes, then import.")
    return redirect(request.path)
