"""A team's logo and colour on its participants' pages."""

from base64 import b64encode
from functools import lru_cache
from hashlib import sha256

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from surveys.colours import shades_of
from surveys.models import Brand


@lru_cache(maxsize=256)
def style_for(colour: str) -> tuple[SafeString, str]:
    """A style sheet to put in the page, and the digest by which the page's policy allows it."""
    light, dark = shades_of(colour)
    style = f":root{{--brand:{colour};--on-light:{light};--on-dark:{dark}}}"
    return SafeString(style), f"'sha256-{b64encode(sha256(style.encode()).digest()).decode()}'"


@require_safe
def logo(request: HttpRequest, digest: str) -> HttpResponse:
    """A new logo has a new address, so browsers may keep this one."""
    if not (brand := Brand.objects.filter(logo_digest=digest).first()):
        raise Http404
    return HttpResponse(
        bytes(brand.logo), "image/png", headers={"Cache-Control": "public, max-age=31536000, immutable"}
    )
