import re
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)$", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_every_promise_names_tests_that_exist():
    promised = set(re.findall(r"`(test_\w+)`", (ROOT / "docs/reliability.md").read_text()))
    written = {name for file in ROOT.glob("tests/**/*.py") for name in re.findall(r"def (test_\w+)", file.read_text())}
    assert promised and promised - written == set()


def test_every_race_has_a_control():
    tests = [test for file in ROOT.glob("tests/**/test_*.py") for test in file.read_text().split("\ndef ")]
    races = [test for test in tests if re.search(r"\bat_once\(", test)]
    assert races and [test.partition("(")[0] for test in races if "race.guarded_by" not in test] == []


def test_the_example_file_gives_what_the_guide_says():
    guide, file = (ROOT / "docs/import.md").read_text(), ROOT / "docs/examples/simulated-answers.csv"
    call_command("analyse", file, "--instrument", "xeq", "--group", "Team", "--scores-only", stdout=(out := StringIO()))
    quoted = guide.partition("read on:")[2].partition("Here the score is 3.47")[0].strip().splitlines()
    assert len(quoted) == 4 and [line for line in quoted if line.strip() not in out.getvalue()] == []
    assert "3.47" in out.getvalue()


def test_the_example_experiment_opens(team):
    file = ROOT / "docs/examples/fraud.yaml"
    [shown] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/experiments.md").read_text(), re.DOTALL)
    call_command("load_study", file, "--open", stdout=StringIO())
    assert shown in file.read_text() and team.studies.get().conditions.count() == 2
