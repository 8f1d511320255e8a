"""A file of everyone who has withdrawn, by their random key, so that a restore never brings their answers back.

The database alone would forget them when their study is deleted, or when an older backup is restored.
"""

from django.conf import settings
from django.db.models import QuerySet

from surveys.models import Response, Status


def remember(responses: QuerySet[Response]) -> set[str]:
    """Add those of these people who have withdrawn. Returns every key in the file."""
    file = settings.DATA_DIR / "withdrawn-keys"
    file.touch(0o600)
    known = set(file.read_text().split())
    keys = set(responses.filter(status=Status.WITHDRAWN).values_list("participant__key", flat=True))
    with file.open("a") as end:
        end.writelines(f"\n{key}" for key in keys - known)
    return known | keys
