"""The names of the data export's own columns. Whatever writes or reads one takes its name from here."""

PARTICIPANT = "participant"
WAVE = "wave"
CONDITION = "condition"
STATUS = "status"
INCLUDED = "included"
POLARITY = "polarity"
DOMAIN = "domain"
GROUP = "stakeholder_group"
VERSION = "system_version"
EXCLUSION = "exclusion"
FLAGS = "flags"
OVERRIDE = "override"
KIND = "response_kind"
SOURCE = "response_source"
REVISION = "revision"
LANGUAGE = "page_language"
ITEM_ORDER = "item_order"
SECONDS = "duration_seconds"
PAGE_SECONDS = "page_seconds"
CONSENTED_AT = "consented_at"
STARTED_AT = "started_at"
FINISHED_AT = "finished_at"
PLATFORM_ID = "platform_id"
SUBMISSION_ID = "submission_id"
PAY_STATUS = "pay_status"
TASK_TOPIC = "task_topic"
TASK_ANSWER = "task_answer"
TASK_SECONDS = "task_seconds"
TASK_QUERIES = "task_queries"
TASK_VIEWS = "task_views"

RESERVED = frozenset(
    {value for name, value in dict(globals()).items() if name.isupper()}
    # The fields of the participant's form, beside which items are posted.
    | {"consent", "page", "csrfmiddlewaretoken"}
)
"""No item or question may take a name above. Any name below may be a stored question's id, and so stays allowed."""

NOT_SHOWN = "not_shown"
OCCASION = "occasion"
POSITION = "position"
TRIAL = ("case", "correct", "advice", "first", "final", "confidence", "seconds")
"""Of a row per trial, after the variables."""

RATING = "rating_number"
UNLISTED = "unlisted_values"

SEPARATOR = "; "
"""Between the entries of a cell that lists several."""


def of_context(name: str) -> str:
    return f"context_{name}"
