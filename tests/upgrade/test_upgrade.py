"""An installation that release 0.1.0 made must give today what it gave then.

`make_fixture.py` says what is in it, and `use_installation.py` what is compared.
"""

import gzip
import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

from tests.installation import Installation

HERE = Path(__file__).parent
FIXTURE = HERE / "0.1.0"
EXPECTED = json.loads(gzip.decompress((FIXTURE / "expected.json.gz").read_bytes()))
WORDED_AFRESH = {"reason", "cautions", "notes"}
"""Sentences in newly computed results, which any release may improve."""
CHANGED_ON_PURPOSE = {
    "links > withdrawn > 0": "The heading also fits someone whom the researcher erased.",
    "people_half_way > searching > reloaded > questions": "The search task's answer is given below its frame.",
    "further_use > copy > 5": "In a study that is loaded now, the quiz shows the stimulus again.",
    "results > loans > xeq > comparison": "Groups are compared on the weighted score, where the study sets weights.",
}
"""Places that are not compared. Each change is in CHANGELOG.md."""


def differences(expected, found, place, ignored=()):
    """What is missing or has changed. New keys and columns are welcome."""
    if place in CHANGED_ON_PURPOSE:
        return
    if isinstance(expected, dict) and isinstance(found, dict):
        for key in [key for key in expected if key not in ignored]:
            yield from differences(expected[key], found.get(key, "(missing)"), f"{place} > {key}", ignored)
    elif isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        for number, pair in enumerate(zip(expected, found, strict=True)):
            yield from differences(*pair, f"{place} > {number}", ignored)
    elif expected != found and not _nearly_equal(expected, found):
        yield f"{place}: was {expected!r:.400}, is {found!r:.400}"


def _nearly_equal(a, b):
    return isinstance(a, float) and isinstance(b, float) and math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-6)


@pytest.fixture(scope="module", params=["in place", "from a backup"])
def report(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    with Installation.on_the_tests_kind_of_database(folder / "data") as installation:

        def use(*arguments):
            script = [sys.executable, HERE / "use_installation.py", FIXTURE, *arguments]
            environment = installation.environment | {"PYTHONPATH": str(HERE.parents[1])}
            done = subprocess.run(script, env=environment, capture_output=True, text=True, timeout=600)
            assert done.returncode == 0, done.stderr

        if request.param == "in place":
            installation.load_release(FIXTURE)
            use("command", "setup")
        else:
            use("command", "restore", FIXTURE / "backup.zip")
            use("command", "release_mail")
        use("report", folder / "report.json")
    return json.loads((folder / "report.json").read_text())


def test_everything_is_as_the_release_left_it(report):
    """One test, since the parts take their turns with one installation."""
    faults = []
    for part, expected in EXPECTED.items():
        if "crash" in report[part]:
            faults.append(f"{part}: {report[part]['crash']}")
        else:
            ignored = WORDED_AFRESH if part in ("results", "analysis_of_a_file") else ()
            faults += list(differences(expected, report[part], part, ignored))[:15]
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
