"""Simulated comments for the demonstration studies. Each suits its writer's XEQ ratings."""

import random
from collections.abc import Mapping

from analysis.comments import curating, finding
from analysis.runs.scoring import score_study
from surveys.models import Study

_COMPLAINTS = {
    "xeq_1": ("trust", ["I asked the same thing twice and got two different reasons."]),
    "xeq_2": ("trust", ["It never says how often it is wrong.", "How sure is it? I could not tell."]),
    "xeq_3": ("trust", ["I still check every result by hand.", "I would not rely on it without asking a colleague."]),
    "xeq_4": ("jargon", ["Too many terms that I had to look up.", "What is a “risk loading”? It never said."]),
    "xeq_5": ("detail", ["I expected reasons, and got a summary of what I had typed in."]),
    "xeq_6": ("layout", ["The chart is unreadable on my phone.", "A short list would suit me better than a chart."]),
    "xeq_7": ("detail", ["I know what it decided, but not how it gets there."]),
    "xeq_8": ("trust", ["The reasons felt made up afterwards."]),
    "xeq_9": (
        "next steps",
        ["It gave one result, and nothing to compare it with.", "I was no wiser about which option to pick."],
    ),
    "xeq_10": ("speed", ["The explanation took so long to load that I had moved on."]),
    "xeq_11": (
        "relevance",
        ["Everyone gets the same text, whatever they came for.", "Most of it had nothing to do with my case."],
    ),
    "xeq_12": (
        "jargon",
        ["It reads as if it were written for an actuary.", "I could not repeat these reasons to anyone else."],
    ),
    "xeq_13": ("trust", ["Show me some past cases where it was right."]),
    "xeq_14": (
        "next steps",
        [
            "It says why the price is high, but not what would bring it down.",
            "I had to leave the assistant and finish the quote by hand.",
            "After the explanation there is no way back to the quote.",
            "Good to know the reasons, but what do I do next?",
            "I could not change the one detail that it said mattered most.",
        ],
    ),
    "xeq_15": ("layout", ["It jumped to the result before it had asked me everything."]),
    "xeq_16": ("speed", ["A lot of clicking for very little."]),
    "xeq_17": (
        "detail",
        [
            "It names three factors, but not how much each one counts.",
            "It says that my history mattered. Which part of it?",
        ],
    ),
    "xeq_18": ("detail", ["I could not ask a follow-up question."]),
}
"""By item: a tag, and what someone who rated that item worst might write."""
_PRAISE = (
    "Seeing which details mattered most was really useful.",
    "Clear and quick. I knew at once what to change.",
    "No, it answered what I wanted to know.",
    "The example of a similar case helped a lot.",
    "Much easier than ringing up to ask.",
)


def comment_on(ratings: Mapping[str, int]) -> dict[str, str]:
    """The answer of someone who gave these ratings, if they write one. It draws on no one else's random numbers."""
    chance, worst = random.Random(repr(ratings)), min(ratings.values())
    if worst > 2:
        return {"comment": chance.choice(_PRAISE)} if chance.random() < 0.15 else {}
    _, texts = _COMPLAINTS[chance.choice([key for key, rating in ratings.items() if rating == worst])]
    return {"comment": chance.choice(texts)} if chance.random() < 0.35 else {}


def curate(study: Study, actor: str) -> None:
    """Tag the complaints, and quote one of the commonest kind."""
    score_study(study.pk)
    comments = finding.comments_of(study)
    for tag, texts in _COMPLAINTS.values():
        curating.tag_all(study, comments.filter(text__in=texts), tag, actor)
    for commonest in finding.count_tags(study, comments)[:1]:
        curating.change(comments.filter(tags__name=commonest.name).earliest("pk"), actor, quoted=True)
