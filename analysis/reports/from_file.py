"""From a file of responses to its results and its report: the work behind the `analyse` command."""

import datetime
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from analysis.dataset.experiment_file import Layout, observations, read_rows
from analysis.psychometrics import battery, experiment
from analysis.psychometrics.content import content_validity
from analysis.psychometrics.model_syntax import check_model
from analysis.psychometrics.plan import DEFAULT_SEED, Plan, Seed
from analysis.psychometrics.results import Counts, Results
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.development import Derivation
from analysis.reports import build
from analysis.reports.document import Document
from analysis.reports.file_groups import FileGroups, with_groups
from analysis.reports.sections.outcomes import ByPerson
from analysis.reports.source import Cover, Flow, Run, Scale, Source, library_versions
from surveys import columns
from surveys.definitions.steps import Questionnaire
from surveys.importing.options import ROLES, Options, split_list
from surveys.importing.reader import Reading, read_responses
from surveys.importing.summary import Summary
from surveys.instruments import catalogue
from surveys.instruments.schema import Instrument, Sample, Weight
from surveys.records import Definition, first_repeat
from surveys.refusal import Refusal
from surveys.sentences import listed
from surveys.tables.files import read_bytes
from surveys.tables.words import folded, quoted

_RATINGS = Skipped(reason="These answers are experts' relevance ratings, not responses to the scale.")


class Request(Definition):
    """The command's options, other than those for reading and for output."""

    file: Path
    instrument: str | None = None
    sample: Sample | None = None
    layout: Layout | None = None
    """None unless the file is an experiment's."""
    companion: tuple[str, ...] = ()
    contrast: tuple[str, ...] = ()
    weights: dict[str, Annotated[Weight, Field(ge=0)]] = {}
    factors: Annotated[int, Field(ge=1)] | None = None
    model: Path | None = None
    ordinal: bool = False
    polychoric: bool = False
    invariance: str | None = None
    seed: Seed = DEFAULT_SEED
    precision: Annotated[float, Field(gt=0)] | None = None
    cutoff: float = 0.78
    derive: Path | None = None
    scores_only: bool = False
    title: str | None = None

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        weights = [entry.rpartition("=") for entry in split_list(arguments["weights"])]
        if not all(name for name, _, _ in weights):
            raise Refusal("--weights takes dimensions and numbers, as in --weights Utility=2,Learning=0.5.")
        lists = {"contrast": split_list(arguments["contrast"]), "weights": {name: size for name, _, size in weights}}
        given = {name: arguments[name] for name in cls.model_fields.keys() - {"layout"}}
        return cls.parse(given | lists | {"layout": Layout.from_arguments(arguments)})


@dataclass(frozen=True)
class Analysed:
    source: Source
    reading: Summary
    experts: bool
    headers: dict[str, str]
    """The file's header for each column of the frame that says who answered or in which group."""
    observed: experiment.Observations | None = None

    @property
    def results(self) -> Results:
        return self.source.scales[0].results

    @property
    def account(self) -> str:
        return self.reading.as_text()

    @property
    def decisions(self) -> list[str]:
        """What the reader left out or decided: the part of its account that nobody should miss."""
        return [*(f"Left out {entry}" for entry in self.reading.left_out), *self.reading.notes]

    @cached_property
    def document(self) -> Document:
        return self._development(charts=True) or build.study_report(self.source, by_person=self._by_person())

    def _by_person(self) -> ByPerson:
        scales = [(scale.instrument, scale.results.plan) for scale in self.source.scales]
        return self.observed.people(scales) if self.observed else {}

    def brief(self) -> Document:
        return self._development(charts=False) or build.brief_report(self.source)

    def _development(self, *, charts: bool) -> Document | None:
        if self.experts:
            return build.content_validity_report(self.source, charts=charts)
        derived = self.source.scales and self.results.derivation
        return build.derivation_report(self.source, charts=charts) if derived else None

    def derived_instrument(self) -> Instrument:
        found = self.results.derivation
        derived = found.instrument if isinstance(found, Derivation) else found
        assert derived
        if isinstance(derived, Skipped):
            raise Refusal(f"No instrument was written. {derived.reason}")
        return derived

    def to_data(self) -> dict[str, Any]:
        data = self._dumped(self.results) if self.source.scales else {}
        if self.source.experiment:
            rest = self.source.experiment.model_dump(mode="json")
            data |= rest | {"effects": data.get("effects", {}) | rest["effects"]}
        if companions := self.source.scales[1:]:
            data["instruments"] = {each.instrument.name: self._dumped(each.results) for each in companions}
        left_out = [entry.model_dump() for entry in self.reading.left_out]
        reading = {
            "rows": self.reading.rows,
            "left_out": left_out,
            "columns": self.reading.roles,
            "notes": self.reading.notes,
        }
        run = self.source.run.model_dump(exclude={"name"})
        return data | {"simulated": self.source.cover.simulated, "reading": reading, "run": run}

    def _dumped(self, results: Results) -> dict[str, Any]:
        """A check of invariance names its column as the file does."""
        data = results.model_dump(mode="json")
        for check in (data["invariance"], *data["other_invariance"]):
            check["column"] = self.headers.get(check["column"], check["column"])
        return data


def _check_together(request: Request, options: Options) -> None:
    layout = request.layout
    if layout and (options.content_validity or request.derive):
        raise Refusal("--content-validity and --derive take a row per person. Leave out the experiment's options.")
    of_items = ("factors", "model", "ordinal", "polychoric", "invariance")
    of_a_scale = ("sample", "companion", "contrast", "weights", *of_items)
    if request.sample and (given := [name for name in (*of_items, "derive") if getattr(request, name)]):
        raise Refusal(f"--{given[0]} needs everyone to answer every item. Leave it out, or leave out --sample.")
    if request.sample and options.content_validity:
        raise Refusal("Experts rate every item. Leave out --sample.")
    if not request.instrument and (given := [name for name in of_a_scale if getattr(request, name)]):
        raise Refusal(f"--{given[0]} is about a scale. Name one with --instrument, or leave it out.")
    if not request.instrument and not (layout and (layout.outcome or layout.trials)):
        raise Refusal("Name the scale with --instrument, a numeric column with --outcome, or decisions with --trials.")
    if options.content_validity and (request.derive or request.companion):
        raise Refusal("--content-validity reads experts' ratings of one pool. Leave out --derive and --companion.")
    validating = request.ordinal or request.polychoric or request.invariance is not None
    if validating and (options.content_validity or request.derive or request.scores_only):
        raise Refusal(
            "--ordinal, --polychoric and --invariance are parts of validation. Leave out --scores-only, --derive and "
            "--content-validity."
        )


def analyse_file(request: Request, options: Options, progress: battery.Progress) -> Analysed:
    _check_together(request, options)
    named = [catalogue.find(name) for name in (request.instrument, *request.companion) if name]
    if request.sample:
        named[0] = Questionnaire.parse({"instrument": named[0], "sample": request.sample}).scored or named[0]
    instruments = [part for each in named for part in each.parts]
    if repeated := first_repeat([item_id for each in instruments for item_id in each.item_ids]):
        raise Refusal(f"Two of the instruments have an item {quoted(repeated)}. Analyse them one at a time.")
    content = read_bytes(request.file)
    layout = request.layout
    reading = (
        read_rows(content, instruments, options, layout) if layout else read_responses(content, instruments, options)
    )
    if absent := [entry.name for entry in reading.summary.instruments if not entry.found]:
        raise Refusal(f"The file has no columns for the items of {quoted(absent[0])}. Check the instrument's name.")
    if reading.within and not layout:
        if request.derive:
            raise Refusal("--derive takes a row per person. Choose one copy of the scale with --occurrence.")
        layout = Layout(within=tuple(reading.summary.within))
    groups = with_groups(reading, request.invariance)
    reading, observed = observations(groups.reading, options, layout) if layout else (groups.reading, None)
    between = observed.blocks.design.between if observed else ()
    plan = _plan(request, options, replace(groups, reading=reading), between) if instruments else Plan()
    headers = {ROLES[role]: header for role, header in reading.summary.roles.items()} | groups.added
    scales = (
        [_experts(reading, plan, request.cutoff)]
        if options.content_validity
        else _experiment_scales(request, reading, observed, plan, progress)
        if observed
        else _scales(request, reading, plan, progress)
    )
    source = Source(
        cover=_cover(request, reading),
        scales=tuple(scales),
        experiment=experiment.experiment(observed, _primary(observed, bool(scales))) if observed else None,
        flow=Flow(unread=_unread(reading)),
        precision=request.precision,
        column_names={column: header.replace("_", " ") for column, header in headers.items()},
        run=Run(versions=library_versions(), fingerprint=sha256(content).hexdigest()),
    )
    return Analysed(source, reading.summary, options.content_validity, headers, observed)


def _unread(reading: Reading) -> dict[str, int]:
    """A scale's results count its later waves themselves."""
    unread = Counter[str]()
    for entry in reading.summary.left_out:
        unread[entry.reason] += entry.count
    if "wave" in reading.summary.roles and not reading.instruments:
        unread["a later wave"] = int((reading.frame[columns.WAVE] > reading.frame[columns.WAVE].min()).sum())
    return dict(+unread)


def _cover(request: Request, reading: Reading) -> Cover:
    kinds = filter(None, map(reading.table.find, (columns.KIND, "kind")))
    return Cover(
        title=request.title or quoted(request.file.name, 200)[1:-1],
        date=datetime.datetime.now().astimezone().date(),
        simulated=any("simulated" in map(folded, column.texts) for column in kinds),
        notices=tuple(reading.summary.notes),
    )


def _plan(request: Request, options: Options, groups: FileGroups, between: tuple[str, ...]) -> Plan:
    reading = groups.reading
    instrument, headers = reading.instruments[0], reading.summary.roles
    roles = ["group", "condition"] if options.group else ["condition", "group"]
    by_header: dict[str, str] = {}
    for role in filter(headers.__contains__, roles):
        # One column of the file may fill both roles, and be an experiment's variable too.
        by_header.setdefault(headers[role], headers[role] if headers[role] in between else ROLES[role])
    groupings = list(by_header.values())
    group = groupings[0] if groupings else None
    model = read_bytes(request.model).decode("utf-8-sig", "replace") if request.model else ""
    check_model(model, instrument)
    if request.weights and instrument.scoring.method != "factor_mean":
        raise Refusal(f"{quoted(instrument.name)} is not scored as a mean of dimensions. Leave out --weights.")
    weights = {_spelt(name, instrument.factors, "dimension"): size for name, size in request.weights.items()}
    return Plan.parse(
        {
            "group": group,
            "breakdowns": list(dict.fromkeys([*groupings[1:], *groups.added, *filter(None, [groups.asked])])),
            "contrast": _contrast(request, reading, group),
            "factor_weights": weights,
            "factors": request.factors,
            "seed": request.seed,
            "model": model,
            "ordinal": request.ordinal,
            "polychoric_efa": request.polychoric,
            "invariance": groups.asked,
        }
    )


def _contrast(request: Request, reading: Reading, column: str | None) -> list[str] | None:
    if not request.contrast:
        return None
    if not column:
        raise Refusal("--contrast needs groups. Name their column with --group.")
    groups = [_spelt(name, reading.frame[column].dropna().unique(), "group") for name in request.contrast]
    if len(groups) != 2 or groups[0] == groups[1]:
        raise Refusal('--contrast takes two different groups, as in --contrast A,B. Put one with a comma in "quotes".')
    return groups


def _spelt(name: str, names: Iterable[str], kind: str) -> str:
    """A name as the data spell it, whatever its letter case as typed."""
    known = {folded(each): each for each in names}
    if folded(name) not in known:
        raise Refusal(f"There is no {kind} {quoted(name)}. Choose from {listed([*map(quoted, known.values())], 12)}.")
    return known[folded(name)]


def _scales(request: Request, reading: Reading, plan: Plan, progress: battery.Progress) -> list[Scale]:
    frame, (main, *companions) = reading.frame, reading.instruments
    plain = _for_companions(plan)
    if request.derive:
        from analysis.psychometrics.derivation import derive

        progress("Deriving a scale", 0, 1)
        derived = {"derivation": derive(frame, main, plan)}
        return [Scale(instrument=main, results=battery.score(frame, main, plan).model_copy(update=derived))]
    if request.scores_only:
        results = [battery.score(frame, main, plan), *(battery.score(frame, each, plain) for each in companions)]
    else:
        results = [battery.analyse(frame, main, plan, companions=companions, progress=progress)]
        results += [battery.analyse(frame, each, plain, progress=progress) for each in companions]
    return [Scale(instrument=each, results=found) for each, found in zip(reading.instruments, results, strict=True)]


def _for_companions(plan: Plan) -> Plan:
    return plan.model_copy(update={"factor_weights": {}, "factors": None, "model": ""})


def _experiment_scales(
    request: Request, reading: Reading, observed: experiment.Observations, plan: Plan, progress: battery.Progress
) -> list[Scale]:
    results = partial(experiment.scale_results, observed, validate=not request.scores_only, progress=progress)
    main, companions = reading.instruments[:1], reading.instruments[1:]
    return [
        *(Scale(instrument=each, results=results(each, plan, companions=companions)) for each in main),
        *(Scale(instrument=each, results=results(each, _for_companions(plan))) for each in companions),
    ]


def _primary(observed: experiment.Observations, rated: bool) -> str | None:
    """The first `--outcome`, or else the scale, or else the first measure of the decisions."""
    return next(iter(observed.measured), None) if observed.outcomes or not rated else None


def _experts(reading: Reading, plan: Plan, cutoff: float) -> Scale:
    pool, waves = reading.instruments[0], reading.frame[columns.WAVE]
    ratings = reading.frame.loc[waves == waves.min(), list(pool.item_ids)]
    complete = int(ratings.notna().all(axis=1).sum())
    counts = Counts(
        rows=len(waves), complete=complete, later_waves=len(waves) - len(ratings), incomplete=len(ratings) - complete
    )
    found = content_validity(ratings, cutoff=cutoff)
    results = Results(
        instrument=pool.name, plan=plan, n=counts, scores=_RATINGS, findings=_RATINGS, content_validity=found
    )
    return Scale(instrument=pool, results=results)
