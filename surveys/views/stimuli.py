"""A stimulus's image, video and captions."""

from mimetypes import guess_type

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import MissingFileError, StaticFile

from surveys.definitions.route import Route

KINDS = "image|video|captions"


def serve(request: HttpRequest, route: Route, page: str, kind: str) -> HttpResponseBase:
    """Answers range requests, without which phones neither seek nor play. The file can never run as a page."""
    stimulus = route[page].show if page in route.places else None
    if not stimulus or not (name := stimulus.files.get(kind)):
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
