"""Running a prepared statement through psycopg's lower layer, `psycopg.pq`.

A cursor gives Python's lock up to the other threads at every step of a query. This gives it up once.
"""

from collections.abc import Sequence
from typing import Any

from psycopg import Connection, OperationalError, errors, pq
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq.abc import PGresult

_SUCCESS = (pq.ExecStatus.TUPLES_OK, pq.ExecStatus.COMMAND_OK)


def rows(connection: Connection, sql: str, parameters: Sequence[Any]) -> list[list[Any]]:
    """`sql` marks its parameters with %s. Each takes the type of the column that it meets."""
    server, statements = connection.pgconn, vars(connection).setdefault("prepared_statements", {})
    if not connection.autocommit and server.transaction_status == pq.TransactionStatus.IDLE:
        _checked(connection, server.exec_(b"BEGIN"))
    if sql not in statements:
        name, places = b"clarimeter_%d" % len(statements), tuple(f"${n + 1}" for n in range(len(parameters)))
        _checked(connection, server.prepare(name, (sql % places).encode()))
        statements[sql] = name, Transformer(connection), [PyFormat.TEXT] * len(parameters)
    name, converter, formats = statements[sql]
    result = _checked(connection, server.exec_prepared(name, converter.dump_sequence(parameters, formats)))
    converter.set_pgresult(result, set_loaders=converter.pgresult is None)
    return converter.load_rows(0, result.ntuples, list)


def _checked(connection: Connection, result: PGresult) -> PGresult:
    if result.status in _SUCCESS:
        return result
    if connection.closed:
        raise OperationalError(result.get_error_message())
    raise errors.error_from_result(result)
