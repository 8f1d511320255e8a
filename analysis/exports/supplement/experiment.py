"""The tables that effects.R reads. Variables and levels go by codes, so that a user's text never reaches a formula."""

from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from analysis.psychometrics.decisions.measures import per_trial
from analysis.psychometrics.decisions.model import ModelRows
from analysis.psychometrics.effects import conditions
from analysis.psychometrics.experiment import Observations
from analysis.psychometrics.frames import People, Trials
from analysis.psychometrics.results.base import Skipped
from analysis.psychometrics.results.decisions import CrossedModel, Decisions
from analysis.psychometrics.results.effects import Effects, OrderTest, RankTest, Term
from analysis.psychometrics.results.experiment import OutcomeKey
from analysis.reports.source import Source
from surveys.spreadsheets import small_csv

SCRIPT = Path(__file__).with_name("effects.R")
Figure = tuple[str, str, float | None]
"""Its code in the script, its path in the results, and Clarimeter's value."""


def files(source: Source, observed: Observations) -> dict[str, bytes]:
    """The script, and its tables in the folder `effects`. They hold each person's values, under new numbers."""
    people = observed.people([(scale.instrument, scale.results.plan) for scale in source.scales])
    tables: dict[str, bytes] = {}
    figures: list[list[Any]] = []
    key: list[list[str]] = []
    for number, (outcome, path, found) in enumerate(_tested(source), 1):
        table = _Table(people[outcome], found)
        tables[name := f"outcome-{number}"] = table.csv()
        figures += [[name, code, f"{path}.{statistic}", value] for code, statistic, value in table.figures()]
        key += [[name, "y", path], *([name, code, meaning] for code, meaning in table.meanings())]
    decided = source.experiment.decisions if source.experiment else None
    if observed.trials and isinstance(decided, Decisions) and isinstance(decided.model, CrossedModel):
        tables["trials"] = _trials(observed.trials)
        figures += [["trials", code, f"decisions.model.{path}", value] for code, path, value in _model(decided.model)]
    tables["key"] = small_csv(("table", "code", "meaning"), key)
    tables["figures"] = small_csv(
        ("table", "code", "statistic", "clarimeter"), [f for f in figures if f[-1] is not None]
    )
    return {SCRIPT.name: SCRIPT.read_bytes()} | {f"effects/{name}.csv": content for name, content in tables.items()}


def _tested(source: Source) -> Iterator[tuple[OutcomeKey, str, Effects]]:
    """afex needs a variable, so a regression on covariates alone is left out."""
    every = []
    for scale in source.scales:
        name, results = scale.instrument.name, scale.results
        every += [(OutcomeKey(key, name), f"{name}.effects.{key}", each) for key, each in results.effects.items()]
        for key, each in results.factor_effects.items():
            every.append((OutcomeKey(key, name, True), f"{name}.factor_effects.{key}", each))
    for key, each in source.experiment.effects.items() if source.experiment else ():
        if key not in source.side_outcomes:  # Such as age, which could single someone out.
            every.append((OutcomeKey(key), f"effects.{key}", each))
    return ((key, path, each) for key, path, each in every if isinstance(each, Effects) and each.design.variables)


class _Table:
    """One outcome: a row per person and block. Variables are b1, w1 and so on, covariates c1, and levels L1."""

    def __init__(self, everyone: People, found: Effects) -> None:
        self.people, self.found = conditions.complete(everyone), found
        self.conditions = conditions.conditions(self.people)
        kinds = {"b": found.design.between, "w": found.design.within, "c": found.design.covariates}
        self.codes = {name: f"{kind}{at}" for kind, names in kinds.items() for at, name in enumerate(names, 1)}
        self.levels = {name: _coded(levels) for name, levels in self.people.levels.items()}

    def meanings(self) -> Iterator[tuple[str, str]]:
        for name, code in self.codes.items():
            yield code, name
            yield from ((f"{code} {own}", level) for level, own in self.levels.get(name, {}).items())
        yield from ((f"condition {code}", name) for name, code in _coded(self.conditions.names).items() if name)

    def csv(self) -> bytes:
        people, design = self.people, self.found.design
        blocks = list(product(*(self.levels[name].values() for name in design.within)))
        of_people = zip(
            (f"L{code + 1}" for code in self.conditions.codes),
            conditions.in_control(people).astype(int).tolist(),
            *([f"L{code + 1}" for code in each.codes] for each in people.between if each.column in design.between),
            *(values.tolist() for values in people.covariates.values()),
            strict=True,
        )
        ordered = people.positions is not None and isinstance(self.found.order, OrderTest)
        positions = (people.positions if ordered and people.positions is not None else 0 * people.values).tolist()
        rows = (
            [person + 1, *own, *block, positions[person][at], value]
            for person, own in enumerate(of_people)
            for at, (block, value) in enumerate(zip(blocks, people.values[person].tolist(), strict=True))
        )
        names = [self.codes[name] for name in (*design.between, *design.covariates, *design.within)]
        return small_csv(("person", "condition", "control", *names, "position", "y"), rows)

    def figures(self) -> Iterator[Figure]:
        found = self.found
        yield "people", "people", found.people
        for name, term in found.terms.items():
            if isinstance(term, Term):
                code = ":".join(sorted(self.codes[variable] for variable in term.variables))
                yield from _fields(f"terms.{code}", f"terms.{name}", term, "f", "df1", "df2", "p", "partial_eta2")
                if self._corrected_in_r(term):
                    yield from _fields(f"terms.{code}", f"terms.{name}", term, "epsilon", "p_corrected")
        for variable, means in found.means.items():
            code, levels = self.codes[variable], self.levels[variable]
            for level, mean in means.items():
                yield from _fields(f"means.{code}.{levels[level]}", f"means.{variable}.{level}", mean, "mean", "ci")
            for pair in found.pairs[variable]:
                paths = f"pairs.{code}.{levels[pair.a]}.{levels[pair.b]}", f"pairs.{variable}.{pair.a}.{pair.b}"
                yield from _fields(*paths, pair, "difference", *("se", "p", "p_holm") * (pair.p is not None))
            if isinstance(test := found.ranks[variable], RankTest):
                yield from _fields(f"ranks.{code}", f"ranks.{variable}", test, "statistic", "p")
        if isinstance(found.order, OrderTest):
            yield from _fields("order", "order", found.order, "slope", "df", "p")
        every = _coded(self.conditions.names)
        for pair in () if isinstance(found.against_controls, Skipped) else found.against_controls:
            paths = f"controls.{every[pair.a]}.{every[pair.b]}", f"against_controls.{pair.a}.{pair.b}"
            yield from _fields(*paths, pair, "difference", "se", "p", "p_holm")

    def _corrected_in_r(self, term: Term) -> bool:
        """R gives no correction where a term has more contrasts of blocks than there are people to estimate them."""
        contrasts = 1
        for name in set(term.variables) & set(self.found.design.within):
            contrasts *= len(self.levels[name]) - 1
        return term.df2 >= contrasts**2


def _coded(levels: tuple[str, ...]) -> Mapping[str, str]:
    return {level: f"L{at}" for at, level in enumerate(levels, 1)}


def _fields(code: str, path: str, record: object, *names: str) -> Iterator[Figure]:
    for name in names:
        value = getattr(record, name)
        parts = (
            zip((f"{name}.low", f"{name}.high"), value, strict=True) if isinstance(value, tuple) else [(name, value)]
        )
        yield from ((f"{code}.{part}", f"{path}.{part}", figure) for part, figure in parts)


def _trials(trials: Trials) -> bytes:
    rows = ModelRows.of(trials, per_trial(trials)["accuracy"])
    cells = [rows.person + 1, rows.case + 1, *(each.codes + 1 for each in rows.variables), rows.right.astype(int)]
    header = ("person", "case", *(f"v{at}" for at, _ in enumerate(rows.variables, 1)), "right")
    return small_csv(header, zip(*(column.tolist() for column in cells), strict=True))


def _model(model: CrossedModel) -> Iterator[Figure]:
    for place, (name, coefficient) in enumerate(model.fixed.items(), 1):
        yield from _fields(f"fixed.{place}", f"fixed.{name}", coefficient, "estimate", "se")
    yield from _fields("sd", "sd", model.sd, "person", "case")
    yield from ((name, name, getattr(model, name)) for name in ("loglik", "chi2"))
