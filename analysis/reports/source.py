"""What a report is built from: aggregates only, so that a stored source holds nobody's answers."""

import datetime
from importlib import metadata
from typing import Annotated

from pydantic import Field

from analysis.psychometrics.results import Results
from analysis.psychometrics.results.base import Summary
from analysis.psychometrics.results.experiment import Experiment
from analysis.psychometrics.results.scores import Gains, ScoreSummary, Weak
from analysis.reports.document import Block, Record
from surveys.instruments.schema import Instrument


class Cover(Record):
    title: str
    subtitle: str = ""
    """Such as the team, the system and its version."""
    date: datetime.date
    simulated: bool = False
    notices: tuple[str, ...] = ()
    """Sentences that the reader must see first, such as that the data have changed since a pinned run."""

    def with_notice(self, text: str) -> "Cover":
        return self.model_copy(update={"notices": (text, *self.notices)})


class Benchmark(Record):
    release: str
    systems: int
    provisional: bool = False
    overall: str | None = None
    """The category, such as "Above average". None where the release is too small to give one."""
    factors: dict[str, str] = {}
    version: str = ""
    """The system version that has these categories, where the study's people did not all rate one."""


class Version(Record):
    """One release of a system. Score every version that is compared with the same key and weights."""

    name: str
    scores: ScoreSummary
    groups: dict[str, ScoreSummary] = {}
    """By stakeholder group."""
    gains: dict[str, dict[str, Gains]] = {}
    """Over each version that exactly the same people rated, by its name: for "" everyone, then by stakeholder group."""
    overlaps: dict[str, dict[str, Gains]] = {}
    """The same, for a version that only some of these people rated. One version of each pair has it."""
    benchmark: Benchmark | None = None
    """Given in a system's trend."""
    weak: Weak = Weak()
    """Known only where one study has all its ratings."""


class Versions(Record):
    previous: Version
    current: Version
    in_one_study: bool = False

    @property
    def paired(self) -> bool:
        return self.previous.name in self.current.gains

    @property
    def overlap(self) -> dict[str, Gains]:
        """Of those who rated both. It may run either way, so only its counts and spreads are of use."""
        return self.current.overlaps.get(self.previous.name) or self.previous.overlaps.get(self.current.name, {})


class Scale(Record):
    instrument: Instrument
    results: Results
    """From `battery.score`, which gives the score parts only, or from `battery.analyse`."""
    with_excluded: Summary | None = None
    """The system score with excluded responses counted too (`Plan.count_excluded`)."""
    versions: Versions | None = None
    benchmark: Benchmark | None = None
    """Of a study of several versions, it is the latest one's, or None if they have no order."""
    benchmarks: tuple[Benchmark, ...] = ()
    """Of such a study, one for each version."""
    translations: dict[str, dict[str, str]] = {}
    """By language and id: the words that a study's participants read, for the items that differ between languages."""


class DropOut(Record):
    started: int
    finished: int


class Flow(Record):
    stages: dict[str, int] = {}
    """People by stage or outcome, in the order to print: {"Consented": 250, "Screened out": 6, "Finished": 238}."""
    exclusions: dict[str, int] = {}
    """Responses left out, by reason in plain words."""
    flags: dict[str, int] = {}
    """Responses flagged but kept, by reason."""
    drop_out: dict[str, DropOut] = {}
    """By condition."""
    unread: dict[str, int] = {}
    """Rows of a file that were left out before analysis, by reason."""
    in_other_versions: int = 0
    """People who count, but were asked another version of the main scale, or none."""


class Engagement(Record):
    """Table 4 of the SSE paper, for one condition. A measure that nobody has is None."""

    task_minutes: Summary | None = None
    queries: Summary | None = None
    documents_viewed: Summary | None = None
    minutes_per_query: Summary | None = None
    documents_per_query: Summary | None = None


class Wording(Record):
    """One wording of an item or question that people answered in more than one."""

    key: str
    text: str
    answers: str
    """The labels of its answers."""
    revisions: str
    meaning: int
    """The same for two wordings that mean the same."""
    people: int


class Deciders(Record):
    """Who has one decision measure, as counts of people by the remainder of a digest of their decisions.

    That says nothing about anyone, but two such counts never differ by more people than the two sets do.
    """

    everyone: tuple[int, ...]
    conditions: dict[str, tuple[int, ...]]


class Run(Record):
    """What makes the figures repeatable. The seed is in each scale's `results.plan`."""

    name: str = ""
    versions: dict[str, str] = {}
    """Of the libraries, by name."""
    fingerprint: str = ""


def library_versions() -> dict[str, str]:
    """For `Run.versions`. Clarimeter itself has none in a checkout that was never installed."""
    names = ("clarimeter", "numpy", "pandas", "pingouin", "scipy", "semopy", "statsmodels")
    return {name: found.version for name in names for found in metadata.distributions(name=name)}


class Source(Record):
    cover: Cover
    scales: tuple[Scale, ...]
    """The main scale, then its companions, workload among them. An experiment may have none."""
    experiment: Experiment | None = None
    restated: tuple[str, ...] = ()
    """Ways of grouping people that only restate the experiment's variables, as a study's conditions do."""
    side_outcomes: tuple[str, ...] = ()
    """Numeric outcomes that get one brief table between them, and no place on page one."""
    rated_outcomes: tuple[str, ...] = ()
    """Numeric outcomes that are ratings, and so nothing that people did."""
    deciders: dict[str, Deciders] = {}
    """By decision measure, for `sharing` to check."""
    flow: Flow = Flow()
    engagement: dict[str, Engagement] = {}
    """By condition."""
    precision: Annotated[float, Field(gt=0)] | None = None
    """The wanted half-width of the main score's interval, in its own units. By default 5% of its range."""
    column_names: dict[str, str] = {}
    """What to call a column that people are grouped by, such as a question's wording for its id."""
    wordings: tuple[Wording, ...] = ()
    questions: tuple[Block, ...] = ()
    """A summary of each of the study's own questions."""
    reported_apart: str = ""
    """Tells the reader of page one that some people answered another version of the main scale."""
    run: Run = Run()
    shared: bool = False
    """Set by `sharing.shareable`. The report then has only the sections on the allow-list, and says what is hidden."""

    @property
    def people(self) -> int:
        """How many count in the main score or, where no scale leads, in the experiment."""
        if self.experiment and (self.experiment.primary or not self.scales):
            return self.experiment.people
        return self.scales[0].results.n.complete if self.scales else 0
