import gzip
import os
import shutil
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

MANAGE = Path(__file__).parents[1] / "manage.py"


class Installation:
    """A data folder of its own, used through the real command line."""

    def __init__(self, folder):
        self.folder, self.manage = folder, MANAGE
        inherited = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "REDIS_URL")}
        self.environment = inherited | {"CLARIMETER_DATA_DIR": str(folder)}

    @classmethod
    @contextmanager
    def on_the_tests_kind_of_database(cls, folder):
        """With DATABASE_URL set, it gets an empty PostgreSQL database of its own."""
        installation, name = cls(folder), f"clarimeter_test_{uuid.uuid4().hex}"
        if not (url := os.environ.get("DATABASE_URL")):
            yield installation
            return
        server, options = f"postgres://{urlsplit(url).netloc}", urlsplit(url).query
        with psycopg.connect(f"{server}/postgres?{options}", autocommit=True) as database:
            database.execute(f"CREATE DATABASE {name}")
            installation.environment["DATABASE_URL"] = f"{server}/{name}?{options}"
            try:
                yield installation
            finally:
                database.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def load_release(self, fixture):
        """Become the installation that an earlier release left behind."""
        shutil.unpack_archive(fixture / "data-folder.zip", self.folder)
        if url := self.environment.get("DATABASE_URL"):
            (self.folder / "clarimeter.sqlite3").unlink()
            with psycopg.connect(url) as database:
                database.execute(gzip.decompress((fixture / "postgresql.sql.gz").read_bytes()))

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [sys.executable, self.manage, *map(str, arguments)],
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, **environment):
        process = self.start(*arguments, **environment)
        out, errors = process.communicate(timeout=120)
        assert process.returncode == 0, errors
        return out

    def refusal(self, *arguments, **environment):
        process = self.start(*arguments, **environment)
        errors = process.communicate(timeout=120)[1]
        assert process.returncode == 1
        assert errors.count("\n") == 1, errors
        return errors
