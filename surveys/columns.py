"""The data export's own columns. No item or question may take one of these names."""

PARTICIPANT = "participant"
WAVE = "wave"
CONDITION = "condition"
STATUS = "status"
INCLUDED = "included"
POLARITY = "polarity"
DOMAIN = "domain"
GROUP = "stakeholder_group"
SECONDS = "duration_seconds"
LANGUAGE = "page_language"

RESERVED = frozenset(
    {
        *(PARTICIPANT, WAVE, CONDITION, STATUS, INCLUDED, POLARITY, DOMAIN, GROUP, SECONDS),
        *(
            "exclusion",
            "flags",
            "override",
            "response_kind",
            "response_source",
            "revision",
            LANGUAGE,
            "system_version",
        ),
        *("consented_at", "started_at", "finished_at", "platform_id", "submission_id", "pay_status"),
        *("item_order", "page_seconds", "task_topic", "task_answer", "task_seconds", "task_queries", "task_views"),
        # Fields of the participant's form, beside which items are posted.
        *("consent", "page", "csrfmiddlewaretoken"),
    }
)
