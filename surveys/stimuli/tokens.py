"""The token that a task is given. It is signed, and has nothing in common with a participant's personal link."""

from dataclasses import dataclass
from datetime import timedelta

from django.core import signing

from surveys.definitions.steps import Stimulus
from surveys.models import Response

PREVIEW_LIFE = timedelta(days=1)
_RESPONSE, _PREVIEW = "clarimeter.task", "clarimeter.task-preview"


@dataclass(frozen=True)
class Preview:
    """What a researcher is looking at. Nothing done with its token is stored."""

    team_id: int
    interface: str
    collection: str
    draw: int
    """Stands for a participant in the draw of a topic."""


def for_response(response: Response) -> str:
    return signing.Signer(salt=_RESPONSE).sign(str(response.pk))


def for_preview(team_id: int, stimulus: Stimulus, draw: int) -> str:
    return signing.dumps([team_id, stimulus.search_interface, stimulus.search_collection, draw], salt=_PREVIEW)


def read(token: str) -> int | Preview:
    """A response's id, or a preview. Raises `BadSignature` for anything else."""
    if token.count(":") == 1:
        return int(signing.Signer(salt=_RESPONSE).unsign(token))
    return Preview(*signing.loads(token, salt=_PREVIEW, max_age=PREVIEW_LIFE))
