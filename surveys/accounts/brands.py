"""Setting the logo and colour of a team's participant pages."""

import uuid
from hashlib import sha256
from io import BytesIO
from typing import Any

from django.core.files import File
from django.db import transaction

from surveys.models import AuditEntry, Brand, Team, short_transactions
from surveys.studies import uploads

LOGO_PIXELS = (448, 88)
"""Twice the size at which it is shown, for sharp screens."""


def vetted_logo(upload: File) -> bytes:
    from PIL import Image

    image = Image.open(uploads.vet("image", upload)).convert("RGBA")
    image.thumbnail(LOGO_PIXELS)
    image.save(content := BytesIO(), "PNG", optimize=True)
    return content.getvalue()


@transaction.atomic
def change(team: Team, actor: Any, colour: str, logo: bytes | None) -> None:
    """With None, the logo stays as it is."""
    fields: dict[str, Any] = {"colour": colour}
    if logo is not None:
        fields |= {"logo": logo, "logo_digest": sha256(logo).hexdigest()[:32] if logo else ""}
    Brand.objects.update_or_create(team=team, defaults=fields)
    # Processes keep a study's brand with its other settings, until its edition changes.
    short_transactions.locked(team.studies.all()).update(edition=uuid.uuid4())
    AuditEntry.record(team, actor, "Changed the look of the participant pages.")
