from django.urls import include, path

from analysis.api import comments, downloads, publications, results, scores, systems
from config.api import reference
from surveys.api.views import collecting, imports, responses, studies

app_name = "api"

_of_a_study = [
    path("", studies.OneStudy.as_view(), name="study"),
    path("open/", studies.Opening.as_view()),
    path("close/", studies.Closing.as_view()),
    path("progress/", studies.Progress.as_view()),
    path("sample/", collecting.Sample.as_view()),
    path("links/", collecting.Links.as_view()),
    path("responses/", collecting.Responses.as_view()),
    path("responses/<int:id>/", responses.OneResponse.as_view(), name="response"),
    path("responses/<int:id>/erase/", responses.Erasure.as_view()),
    path("results/", results.Results.as_view()),
    path("scores/", scores.Scores.as_view()),
    path("comments/", comments.Comments.as_view()),
    path("comments/tags/", comments.CommentTags.as_view()),
    path("comments/<int:id>/", comments.OneComment.as_view()),
    path("runs/", results.Runs.as_view()),
    path("analysis/", results.Analysis.as_view(), name="analysis"),
    path("runs/<int:number>/", results.OneRun.as_view()),
    path("runs/<int:number>/pin/", results.Pin.as_view()),
    path("runs/<int:number>/preview/", publications.Preview.as_view()),
    path("publications/", publications.Publications.as_view()),
    path("publications/<int:id>/", publications.OnePublication.as_view(), name="publication"),
    path("publications/<int:id>/publish/", publications.Publishing.as_view()),
    path("downloads/", downloads.Offers.as_view()),
    path("downloads/<str:name>", downloads.OneDownload.as_view()),
    path("prepared/<uuid:id>/", downloads.Prepared.as_view(), name="prepared"),
    path("prepared/<uuid:id>/file", downloads.PreparedFile.as_view(), name="prepared_file"),
    path("runs/<int:number>/files/<str:name>", downloads.RunFile.as_view()),
    path("imports/", imports.Imports.as_view()),
    path("imports/<int:id>/", imports.OneImport.as_view(), name="import"),
    path("imports/<int:id>/options/", imports.Correction.as_view()),
    path("imports/<int:id>/confirm/", imports.Confirmation.as_view()),
    path("imports/<int:id>/undo/", imports.Undoing.as_view()),
]

urlpatterns = [
    path("", reference.Root.as_view()),
    path("studies/", studies.Studies.as_view()),
    path("studies/<slug:slug>/", include(_of_a_study)),
    path("systems/", systems.Systems.as_view()),
    path("systems/<int:id>/trend/", systems.Trend.as_view()),
    path("instruments/", studies.Instruments.as_view()),
    path("instruments/<int:id>/", studies.OneInstrument.as_view(), name="instrument"),
    path("schema/", reference.Schema.as_view(), name="schema"),
    path("docs/", reference.Docs.as_view()),
]
