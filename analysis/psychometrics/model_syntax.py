"""A CFA model as a table of parameters, built from factors or read from lavaan syntax. No scientific imports."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, product
from typing import NamedTuple

from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal

MAX_PARAMETERS = 2000
_TOKEN = re.compile(r"`[^`\n]+`|[#!].*|=~|~\*~|~~|<~|:=|==|[~<>|+*;\n]|(?:(?!=~|:=|==)[^`#!~<>|+*;\n])+|.")
_OPERATORS = {"=~", "~~", "~*~", "<~", ":=", "==", "~", "<", ">", "|"}
_NUMBER = re.compile(r"-?(\d{1,9}\.?\d*|\.\d+)")


class Variable(NamedTuple):
    """An item or a factor. The two may share a name."""

    name: str
    latent: bool = False


@dataclass(frozen=True)
class Parameter:
    """The loading of `right` on the factor `left`, or else their (co)variance."""

    left: Variable
    right: Variable
    loading: bool
    fixed: float | None = None
    label: str | None = None
    """Parameters with one label are held equal."""
    freed: bool = False
    """Written `NA*`, which frees a factor's first loading."""
    start: float | None = None

    @property
    def key(self) -> tuple[Variable, ...] | frozenset[Variable]:
        return (self.left, self.right) if self.loading else frozenset((self.left, self.right))


@dataclass(frozen=True)
class Model:
    items: tuple[Variable, ...]
    factors: tuple[Variable, ...]
    """Each comes after the factors that it is measured by."""
    parameters: tuple[Parameter, ...]

    @property
    def places(self) -> dict[Variable, int]:
        """Each variable's row and column in the model's matrices."""
        return {variable: place for place, variable in enumerate((*self.items, *self.factors))}

    @property
    def free(self) -> int:
        return len({each.label or each.key for each in self.parameters if each.fixed is None})

    @property
    def df(self) -> int:
        return len(self.items) * (len(self.items) + 1) // 2 - self.free


def measured_by(factors: Mapping[str, Iterable[str]]) -> list[Parameter]:
    """Each factor's loadings on its items."""
    return [Parameter(Variable(name, True), Variable(item), True) for name, items in factors.items() for item in items]


def complete(stated: Sequence[Parameter]) -> Model:
    """Add what `lavaan::cfa` adds.

    A factor's first loading is 1, every variable has a variance, the topmost factors covary, and a factor's only item
    has no residual.
    """
    indicators: dict[Variable, list[Variable]] = {}
    table = {each.key: each for each in stated}
    for each in stated:
        if each.loading:
            indicators.setdefault(each.left, []).append(each.right)
            if len(indicators[each.left]) == 1 and each.fixed is None and not each.freed:
                table[each.key] = replace(each, fixed=1)
    measured = [variable for variables in indicators.values() for variable in variables]
    items = tuple(dict.fromkeys(variable for variable in measured if not variable.latent))
    alone = {only for only, *more in indicators.values() if not more and measured.count(only) == 1} & set(items)
    added = [Parameter(each, each, False, 0 if each in alone else None) for each in (*items, *indicators)]
    added += [Parameter(a, b, False) for a, b in combinations([f for f in indicators if f not in measured], 2)]
    table |= {each.key: each for each in added if each.key not in table}
    pinned = {each.label: each.fixed for each in table.values() if each.label and each.fixed is not None}
    parameters = [replace(each, fixed=pinned[each.label]) if each.label in pinned else each for each in table.values()]
    order = TopologicalSorter({factor: [v for v in indicators[factor] if v.latent] for factor in indicators})
    return Model(items, tuple(order.static_order()), tuple(parameters))


def check_model(syntax: str, instrument: Instrument) -> None:
    """Refuse a model that could not be fitted to this instrument's items. An empty one is no model, and passes."""
    if syntax.strip():
        parse(syntax, instrument)


def parse(syntax: str, instrument: Instrument) -> Model:
    """Read `=~` and `~~` lines, with numbers, labels and NA as modifiers. An id may stand in backticks."""
    statements = list(_statements(syntax))
    factors = {name for lefts, operator, _ in statements if operator == "=~" for *_, name in lefts}
    if not factors:
        raise Refusal(f"The model defines no factor. Write one as: Name =~ {' + '.join(instrument.item_ids[:3])}")
    if clash := factors & set(instrument.item_ids):
        raise Refusal(f"'{min(clash)}' is an item, so it cannot stand left of =~. Give the factor another name.")
    if len(factors) > 50 or sum(len(lefts) * len(rights) for lefts, _, rights in statements) > MAX_PARAMETERS:
        raise Refusal(f"A model may have at most 50 factors and {MAX_PARAMETERS:,} terms.")
    known = {name: Variable(name, name in factors) for name in (*instrument.item_ids, *factors)}
    table: dict[object, Parameter] = {}
    for lefts, operator, rights in statements:
        for (*_, left), (*modifiers, right) in product(lefts, rights):
            if unknown := {left, right} - set(known):
                raise Refusal(
                    f"'{min(unknown)}' is neither an item's id nor a factor of the model. Check its spelling."
                )
            parameter = Parameter(known[left], known[right], operator == "=~")
            table[parameter.key] = _modified(table.get(parameter.key, parameter), modifiers)
    try:
        return _checked(complete(list(table.values())))
    except CycleError as error:
        raise Refusal(f"The factor '{error.args[1][0].name}' is measured by itself. Remove the loop.") from None


def _statements(syntax: str) -> Iterator[tuple[list[list[str]], str, list[list[str]]]]:
    """Left terms, operator and right terms. A line with no operator continues the one before."""
    lines: list[list[str]] = [[]]
    for token in _TOKEN.findall(syntax):
        if token in ("\n", ";"):
            lines.append([])
        elif token.strip() and token[0] not in "#!":
            lines[-1].append(token.strip())
    joined: list[list[str]] = []
    for line in filter(None, lines):
        if joined and not _OPERATORS.intersection(line):
            joined[-1] += line
        else:
            joined.append(line)
    for tokens in joined:
        shown = " ".join(tokens)[:80]
        operators = [token for token in tokens if token in _OPERATORS]
        if operators not in (["=~"], ["~~"]):
            raise Refusal(f"'{shown}' is not a line of a CFA. Use one =~ (is measured by) or ~~ (covaries) to a line.")
        at = tokens.index(operators[0])
        yield _terms(tokens[:at], shown), operators[0], _terms(tokens[at + 1 :], shown)


def _terms(tokens: list[str], shown: str) -> list[list[str]]:
    """Each term as its modifiers, then its name."""
    words, signs = tokens[::2], tokens[1::2]
    if len(words) == len(signs) or {"+", "*"} & set(words) or set(signs) - {"+", "*"}:
        raise Refusal(f"'{shown}' lacks a name or a plus sign. Write it as: Name =~ first + second + third")
    terms: list[list[str]] = []
    for sign, word in zip(["+", *signs], words, strict=True):
        if sign == "+":
            terms.append([])
        terms[-1].append(word.strip("`"))
    return terms


def _modified(parameter: Parameter, modifiers: list[str]) -> Parameter:
    for modifier in modifiers:
        if modifier == "NA":
            parameter = replace(parameter, freed=True)
        elif _NUMBER.fullmatch(number := modifier.strip("()")):
            parameter = replace(parameter, fixed=float(number))
        elif re.fullmatch(r"[^\W\d][\w.]*", modifier):
            parameter = replace(parameter, label=modifier)
        else:
            raise Refusal(f"'{modifier}*' is not understood. Before * put a number, a label or NA.")
    return parameter


def _checked(model: Model) -> Model:
    for each in model.parameters:
        if stray := {each.left, each.right} - {*model.items, *model.factors}:
            raise Refusal(f"'{min(stray).name}' belongs to no factor. Add it to a =~ line.")
        if not each.loading and each.left.latent != each.right.latent:
            raise Refusal(f"'{each.left.name} ~~ {each.right.name}' joins a factor to an item. Use =~ for that.")
    if len(model.items) < 2 or model.df < 0 or not model.free:
        raise Refusal(
            "The model has too few items for its unknowns, or none to estimate. Give each factor three items."
        )
    return model
