"""A product team's study that follows several releases, and its simulated users."""

import datetime
import random

from surveys.fieldwork.recording import Entry, record
from surveys.models import SystemVersion
from tests.factories import make_study

FEATURES = ["Quotes", "Claims", "Search"]
QUESTIONS = [
    {"id": "feature", "text": "Which feature did you use?", "options": FEATURES},
    {"id": "years", "text": "Years in your job", "kind": "number", "optional": True},
    {"id": "remark", "text": "What should we change?", "kind": "text", "optional": True},
]
COMPLAINTS = {
    "xeq_10": "I waited half a minute for the explanation to load.",
    "xeq_17": "It names a reason but never shows the figures behind it.",
}
REMARKS = ["Mostly clear, thank you.", "I would like to print it.", "The chart is too small on my phone."]


def make_product_study(team, **keys):
    design = {
        "title": "Quote assistant",
        "conditions": [],
        "groups": ["Customers", "Sales staff"],
        "system": {"name": "Quote assistant", "version": "1.0"},
        "context": {"plan": ["free", "pro"]},
        "questionnaires": [{"instrument": "xeq", "questions": QUESTIONS}],
    }
    return make_study(team, **design | keys)


def add_release(study, name, people, *, level, weak, plan="free", day=1):
    """Answers around `level`, and 1.3 lower on the `weak` item, which half of those who rate it low write about."""
    version, _ = SystemVersion.objects.get_or_create(system=study.system_version.system, name=name)
    chance, groups, entries = random.Random(f"{name} {plan} {day}"), list(study.revision.flow.group_ids.values()), []
    for place in range(people):
        own = chance.gauss(level - 0.4 * (place % 2), 0.4)
        wishes = {f"xeq_{n}": chance.gauss(own - 1.3 * (weak == f"xeq_{n}"), 0.7) for n in range(1, 19)}
        answers = {key: min(max(round(wish), 1), 5) for key, wish in wishes.items()}
        answers |= {"feature": chance.choice(FEATURES), "years": chance.randint(0, 30)}
        if chance.random() < 0.5:
            answers["remark"] = COMPLAINTS[weak] if answers[weak] < 3 else chance.choice(REMARKS)
        finished = datetime.datetime(2026, 12, day, 12, tzinfo=datetime.UTC)
        entries.append(Entry(answers, group_id=groups[place % 2], finished_at=finished))
    return record(study, entries, "api", system_version_id=version.pk, context={"plan": plan})
