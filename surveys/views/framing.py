"""The sites that may show a study in a panel, as its forms carry them."""

from functools import lru_cache

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest

FIELD = "panel origins"
"""Posted with each form in a panel. No question's id has a space."""
_SALT = "clarimeter.panel"


@lru_cache(maxsize=256)
def signed(origins: tuple[str, ...]) -> str:
    return Signer(salt=_SALT).sign(" ".join(origins))


def posted_origins(request: HttpRequest) -> tuple[str, ...]:
    """While the database is down the study cannot be read, but the page that keeps the answers must still show."""
    try:
        return tuple(Signer(salt=_SALT).unsign(request.POST.get(FIELD, "")).split())
    except BadSignature:
        return ()
