"""A stimulus's image, video and captions, and a case's images."""

from mimetypes import guess_type

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import MissingFileError, StaticFile

from surveys.definitions.route import Stop
from surveys.fieldwork import pages, trials
from surveys.models import Response

KINDS = "image|video|captions|explanation_image"


def _files(response: Response, stop: Stop) -> dict[str, str]:
    if case := trials.case_at(response, stop):
        return trials.files(stop, case, pages.words_in(response.revision_id, response.language).language)
    return stop.show.files if stop.show else {}


def serve(request: HttpRequest, response: Response, page: str, kind: str) -> HttpResponseBase:
    """Answers range requests, without which phones neither seek nor play. The file can never run as a page."""
    if page not in response.route.places or not (name := _files(response, response.route[page]).get(kind)):
        raise Http404
    headers = [
        ("Content-Type", guess_type(name)[0] or "application/octet-stream"),
        ("Content-Security-Policy", "sandbox; default-src 'none'"),
        ("Cache-Control", "private, max-age=3600"),
        ("Accept-Ranges", "bytes"),
    ]
    try:
        return WhiteNoiseMiddleware.serve(StaticFile(default_storage.path(name), headers), request)
    except MissingFileError:
        raise Http404 from None
