"""Ready-made studies. Each is a study file in `blueprints`, with one more key that describes it.

The loans in the tables of cases are invented. Their assistant approves where these points come to more than 0:
(30 − share of income) / 5 + 1 − 1.25 × missed payments + 0.3 × (years in the job − 4) + 0.4 × (months of savings − 3)
+ 0.35 × (years at the address − 8). An applicant repays by the same sum without its last term.

A paragraph in them is one long line, since participants' pages keep line breaks.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

from django.db import transaction

from surveys.definitions.steps import all_steps
from surveys.instruments import catalogue
from surveys.models import Study, Team
from surveys.records import read_yaml
from surveys.refusal import Refusal
from surveys.studies import files, lifecycle

FOLDER = Path(__file__).with_name("blueprints")
_NAMES = (
    "xeq-quick",
    "xeq-short",
    "product-feedback",
    "xeq-pilot",
    "xeq-expert-review",
    "sse-search",
    "reliance",
    "compare-explanations",
    "forward-simulation",
)


def names() -> list[str]:
    """The templates' names, in the order to offer them."""
    return list(_NAMES)


def describe(name: str) -> str:
    """What the template does, for the researcher who is choosing one."""
    data = _read(name)
    pages = [*data.get("questionnaires", ()), *(step["ask"] for step in all_steps(data.get("steps")) if "ask" in step)]
    asked = (page.get("instrument") if isinstance(page, dict) else page for page in pages)
    scales = dict.fromkeys(each for each in asked if each in catalogue.names())
    return " ".join(
        [data["description"], *(f"{each}: {catalogue.commercial_use(catalogue.builtin(each))}" for each in scales)]
    )


def create_from(name: str, team: Team, actor: Any, *, simulated: bool = False, **changes: Any) -> Study:
    """A draft whose slug is the template's name, where that is free. `changes` replace keys of the study file."""
    data = {key: value for key, value in _read(name).items() if key != "description"}
    definition = files.parse_study(data | {"slug": lifecycle.free_slug(name)} | changes, team, FOLDER)
    return lifecycle.create(team, definition, actor, simulated=simulated)


def lacks_contact(consent: str) -> bool:
    """Whether the consent text is still a template's, with no mail address, web address or phone number."""
    ending = consent.rstrip().rpartition("\n")[2]
    endings = {_read(name)["consent"].rstrip().rpartition("\n")[2] for name in _NAMES}
    return ending in endings and not re.search(r"@|https?://|www\.|\d[\d ()-]{6,}\d", consent)


@transaction.atomic
def add_contact(study: Study, contact: str, actor: Any) -> None:
    """Add the contact to the consent text, and to its current translations, which would else count as outdated."""
    edit = lifecycle.begin_edit(study)
    if not lacks_contact(edit.data.get("consent", "")):
        raise Refusal("The consent text has changed since you opened the page. Check its contact under Design.")
    edit.data["consent"] += f"\n\nIf you have questions about this study, contact {contact.rstrip('.')}."
    for language, table in edit.data.get("translations", {}).items():
        if "consent" in table and "consent" not in edit.data.get("outdated_translations", {}).get(language, ()):
            table["consent"] += f"\n\n{contact}"
    lifecycle.revise(study, edit, actor, "Added a contact to the consent text.")


@cache
def _read(name: str) -> dict[str, Any]:
    if name not in _NAMES:
        raise Refusal(f"There is no template '{name}'. Choose from {', '.join(_NAMES)}.")
    return read_yaml((FOLDER / f"{name}.yaml").read_bytes())
