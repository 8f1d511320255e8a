"""The product's own settings, kept away from real data folders and mail servers."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(50_000)  # With every library loaded, looking for cycles as often as usual took a sixth of the time.
os.environ["CLARIMETER_DATA_DIR"] = tempfile.mkdtemp(prefix="clarimeter-tests-")
atexit.register(shutil.rmtree, os.environ["CLARIMETER_DATA_DIR"], ignore_errors=True)
for name in list(os.environ):
    if name == "EMAIL_URL" or (name.startswith("CLARIMETER_") and name != "CLARIMETER_DATA_DIR"):
        del os.environ[name]

from config.settings import *  # noqa: E402, F403
from config.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in production: threads and child processes cannot share a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each new test client would list every static file.
LEAST_SECONDS_AN_ANSWER = 0  # The tests' visitors answer at once, and stand for people.
