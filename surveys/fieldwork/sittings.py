"""Finding a person and their latest response from the key in their link."""

from dataclasses import dataclass
from secrets import compare_digest
from typing import Any

from django.db.models import QuerySet

from surveys.models import Participant, Response, Study, prepared
from surveys.studies.setup import Setup, setup_at, setup_of

KEY_LENGTH = 22


@dataclass
class Sitting:
    setup: Setup
    participant: Participant
    response: Response | None
    """None for someone who was sent a personal link and has not consented yet."""

    def is_personal(self, link: str) -> bool:
        """Whether `link` holds the secret too. Someone who gives their platform id can resume, but cannot withdraw."""
        return compare_digest(link.encode(), (self.participant.key + self.participant.secret).encode())


def _latest_response(*, lock: bool) -> prepared.Query:
    def build() -> QuerySet[Any, Any]:
        responses = Response.objects.filter(participant__key="?").order_by("-wave", "-rating")
        columns = [f"participant__{name}" for name in prepared.columns_of(Participant)]
        columns += [*prepared.columns_of(Response), "study__edition"]
        # Naming the table locks it alone: the study's row must stay free for everyone else.
        return (responses.select_for_update(of=["self"]) if lock else responses).values_list(*columns)[:1]

    return prepared.Query(build)


_LATEST_RESPONSE = {lock: _latest_response(lock=lock) for lock in (False, True)}


def find(link: str, *, lock: bool = False) -> Sitting | None:
    try:
        return _find(link, lock)
    except Study.DoesNotExist:  # It is being deleted.
        return None


def _find(link: str, lock: bool) -> Sitting | None:
    key, split = link[:KEY_LENGTH], len(prepared.columns_of(Participant))
    for *values, edition in _LATEST_RESPONSE[lock].rows(key):
        participant, response = prepared.load(Participant, values[:split]), prepared.load(Response, values[split:])
        response.participant = participant
        return Sitting(setup_at(response.study_id, edition), participant, response)
    for participant in Participant.objects.filter(key=key).select_related("study"):
        return Sitting(setup_of(participant.study), participant, None)
    return None
