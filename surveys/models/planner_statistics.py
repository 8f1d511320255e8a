"""Telling PostgreSQL's planner that the participants' tables have grown.

Autovacuum looks once a minute. Until then, a statement that was planned for a nearly empty table reads all of it, so a
new installation's first rush would grow slower with each participant.
"""

from django.db import connection

from surveys.models.participants import Block, Participant, Response
from surveys.models.trials import Trial

_TABLES = [model._meta.db_table for model in (Participant, Response, Block, Trial)]
_DOUBLED = """
    SELECT relname FROM pg_class WHERE oid = ANY(%s::regclass[])
    AND pg_relation_size(oid) / current_setting('block_size')::int > 2 * relpages + 1
"""


def renew() -> None:
    """Analyse each table that has doubled in size since it was last analysed."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            for (table,) in cursor.execute(_DOUBLED, [_TABLES]).fetchall():
                cursor.execute(f"ANALYZE (SKIP_LOCKED) {table}")
