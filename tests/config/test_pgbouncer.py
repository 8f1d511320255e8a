"""A new installation, a journey, an import and an export, through PgBouncer in transaction mode."""

import csv
import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psycopg
import pytest

from benchmarks.rig.servers import Rig, free_port
from tests.program import XEQ

WORK = """
from django.conf import settings
from django.core.management import call_command
from tests.factories import make_study
from tests.visitor import complete

settings.ALLOWED_HOSTS.append("testserver")
study = make_study(conditions=[])
complete(study), complete(study)
assert len(list(study.responses.iterator(1))) == 2
call_command("import_responses", study.slug, {answers!r})
call_command("export_study", study.slug, out={out!r})
"""


@pytest.fixture
def pooled(installation):
    if not (os.environ.get("DATABASE_URL") and (program := shutil.which("pgbouncer", path="/usr/sbin:/usr/bin"))):
        pytest.skip("needs PgBouncer, and DATABASE_URL set")
    with TemporaryDirectory() as name, ExitStack() as stack:
        folder, port = Path(name), free_port()
        folder.chmod(0o711)
        rig, url = Rig(folder, stack), f"postgres://rig@127.0.0.1:{port}/postgres"
        # A server of its own, since PgBouncer runs as a user whom the tests' server does not know.
        server, direct = rig.postgresql()
        # The reset makes whatever was left on a connection go missing every time, not only under load.
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={urlsplit(direct).port} user=rig\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_reset_query_always = 1\n"
        )
        command = [program, folder / "pgbouncer.ini"]
        rig.server("pgbouncer", command, lambda: not psycopg.connect(url).close(), **server.options).wait()
        installation.environment["DATABASE_URL"] = url
        yield installation


def test_the_main_work_gets_through(pooled, tmp_path):
    answers, out = tmp_path / "answers.csv", tmp_path / "out.csv"
    answers.write_text(",".join(XEQ) + "\n" + ",".join(map(str, XEQ.values())))
    pooled.run("shell", "-c", WORK.format(answers=str(answers), out=str(out)), CLARIMETER_PGBOUNCER="1")
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert [row["status"] for row in rows] == ["complete"] * 3
