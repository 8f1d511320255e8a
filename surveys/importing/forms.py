"""The upload form, and the confirmation screen's controls, which are drawn from a stored summary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.forms import BoundField

from surveys.importing import ranges
from surveys.importing.options import MAX_WAVES, ROLES, Options, split_list
from surveys.importing.summary import ROLE_TITLES, InstrumentSummary, Problem, Summary
from surveys.instruments.schema import Instrument, Labels
from surveys.models import Study
from surveys.models.imports import SavedMapping
from surveys.refusal import Refusal
from surveys.tables.labels import RELEVANCE

Choices = Sequence[tuple[Any, str]]
MISSING = "missing"
MOST_LEVELS_SHOWN = 50
_LONG_TITLES = ("Column of items", "Column of answers", "Column that marks the chosen option, if any")


class UploadForm(forms.Form):
    file = forms.FileField(widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods,.sav"}))

    def __init__(self, study: Study, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files, label_suffix="")
        if names := list(SavedMapping.objects.filter(team_id=study.team_id).values_list("name", flat=True)):
            choices = [("", "None: match the columns afresh"), *zip(names, names, strict=True)]
            self.fields["mapping"] = forms.ChoiceField(label="Saved mapping", choices=choices, required=False)


@dataclass
class Section:
    """One instrument's part of the screen."""

    instrument: Instrument
    summary: InstrumentSummary
    items: list[dict[str, Any]] = field(default_factory=list)
    values: list[dict[str, Any]] = field(default_factory=list)
    directions: list[BoundField] = field(default_factory=list)
    span: list[BoundField] = field(default_factory=list)
    ends: list[BoundField] = field(default_factory=list)
    """The lowest and highest answer offered."""


class MappingForm(forms.Form):
    save_as = forms.CharField(label="Save this mapping for the next file, as", max_length=100, required=False)
    replace = forms.BooleanField(label="Replace the team's mapping of that name", required=False)

    def __init__(self, summary: Summary, options: Options, instruments: Sequence[Instrument], data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.summary, self.options = summary, options
        self.headers = [(header.name, header.brief) for header in summary.headers]
        self.problems = [(problem, self._answer(place, problem)) for place, problem in enumerate(summary.problems)]
        self.sources = self._sources()
        self.long = self._long()
        self.roles = self._roles()
        self.within, self.levels = self._within()
        self.others, self.keep = self._others()
        by_name = {instrument.name: instrument for instrument in instruments}
        self.sections = [
            self._section(f"{place}", by_name[entry.name], entry)
            for place, entry in enumerate(summary.instruments)
            if entry.name in by_name
        ]

    def _add(self, name: str, control: forms.Field) -> BoundField:
        self.fields[name] = control
        return self[name]

    def _choice(self, name: str, label: str, choices: Choices, initial: Any) -> BoundField:
        control = forms.ChoiceField(label=label, choices=choices, initial=str(initial or ""), required=False)
        return self._add(name, control)

    def _answer(self, place: int, problem: Problem) -> BoundField | None:
        """Nothing is ticked, since only the person knows."""
        choices = [(str(number), choice.label) for number, choice in enumerate(problem.choices)]
        control = forms.ChoiceField(choices=choices, widget=forms.RadioSelect, required=False)
        return self._add(f"answer-{place}", control) if choices else None

    def _long(self) -> list[BoundField]:
        choices = [("", "None"), *((header.name, header.brief) for header in self.summary.long_headers)]
        named = zip(_LONG_TITLES, [*(self.summary.long or self.options.long), "", "", ""], strict=False)
        controls = enumerate(named if self.summary.long_headers else ())
        return [self._choice(f"long-{place}", title, choices, header) for place, (title, header) in controls]

    def _within(self) -> tuple[list[BoundField], dict[str, BoundField]]:
        """One control more than is in use, for another variable. The copies of a scale are no column of the file."""
        choices = [("", "None"), *self.headers]
        named = [*(header for header in self.summary.within if header in dict(self.headers)), ""]
        titles = ["Within people", *(f"Within people, variable {place}" for place in range(2, len(named) + 1))]
        within = [self._choice(f"within-{at}", titles[at], choices, header) for at, header in enumerate(named)]
        levels = {}
        for place, level in enumerate(list(dict.fromkeys(self.summary.levels))[:MOST_LEVELS_SHOWN]):
            name = self.options.levels.get(level, level)
            control = forms.CharField(label=f"Call the level “{level}”", initial=name, max_length=100)
            levels[level] = self._add(f"level-{place}", control)
        return within, levels

    def _others(self) -> tuple[dict[str, BoundField], BoundField | None]:
        summary = self.summary
        storable = [(header.name, header.brief) for header in summary.headers if header.keepable]
        others = {
            other.key: self._choice(f"other-{place}", other.title, [("", "Not in the file"), *storable], other.header)
            for place, other in enumerate(summary.others)
        }
        choices = [choice for choice in storable if choice[0] in {*summary.left_behind, *summary.kept_columns}]
        widget = forms.CheckboxSelectMultiple
        keep = forms.MultipleChoiceField(choices=choices, initial=summary.kept_columns, widget=widget, required=False)
        return others, self._add("keep", keep) if choices else None

    def _sources(self) -> list[BoundField]:
        controls, summary, options = [], self.summary, self.options
        if len(summary.sheets) > 1:
            sheets = [("", "Choose…"), *zip(summary.sheets, summary.sheets, strict=True)]
            controls.append(self._choice("sheet", "Sheet", sheets, options.sheet))
        copies = max((entry.occurrences for entry in summary.instruments), default=1)
        if copies > 1:
            places = [("", "All, as blocks"), *((n, f"Number {n} from the left") for n in range(1, copies + 1))]
            controls.append(self._choice("occurrence", "Which copy of the scale", places, options.occurrence))
        return controls

    def _roles(self) -> list[BoundField]:
        summary = self.summary
        made = [(name, "The copy of the scale") for name in summary.roles.values() if name not in dict(self.headers)]
        choices = [("", "None"), *self.headers, *made]
        controls = [self._choice(role, ROLE_TITLES[role], choices, summary.roles.get(role)) for role in ROLES]
        if "wave" not in summary.roles:
            wave = self.options.as_wave or 1
            whole = forms.IntegerField(label="Wave of the whole file", min_value=1, max_value=MAX_WAVES, initial=wave)
            controls.append(self._add("as_wave", whole))
        elif len(summary.waves) > 1:
            order = ", ".join(f'"{name}"' if "," in name else name for name in summary.waves)
            controls.append(self._add("waves", forms.CharField(label="Waves, earliest first", initial=order)))
        return controls

    def _section(self, prefix: str, instrument: Instrument, summary: InstrumentSummary) -> Section:
        section, choices = Section(instrument, summary), [("", "Not in the file"), *self.headers]
        offered = self.options.ranges.get(instrument.name, (instrument.lowest, instrument.highest))
        if summary.found and not self.options.content_validity:
            for end, point in zip(("Lowest", "Highest"), offered, strict=True):
                number = forms.IntegerField(label=f"{end} answer offered", initial=point)
                section.ends.append(self._add(f"{end}-{prefix}", number))
            instrument = ranges.on_range(instrument, *offered).model_copy(update={"name": instrument.name})
        scale = RELEVANCE if self.options.content_validity else instrument.scale
        turned = instrument.name in self.options.reverse
        if not all(item.labelled for item in summary.items if item.header):
            section.directions.append(self._direction(f"turn-{prefix}", "The file's numbers", turned, scale))
        if not summary.found:
            ends = [("", "Choose…"), *self.headers]
            section.span = [self._choice(f"{end}-{prefix}", f"{end} column", ends, "") for end in ("First", "Last")]
        matches = {match.item: match for match in summary.items}
        for place, item in enumerate(item for item in instrument.items if item.id in matches):
            match, name = matches[item.id], f"{prefix}-{place}"
            column = self._choice(f"item-{name}", f"Column for {item.id}", choices, match.header and match.header.name)
            turn = None
            if match.header and not match.labelled and item.scale:
                turn = self._direction(f"turn-{name}", item.label or item.id, match.reversed, item.scale)
                section.directions.append(turn)
            elif match.header and not match.labelled:
                apart, box = item.id in self.options.reverse, forms.CheckboxInput({"aria-label": f"Reverse {item.id}"})
                turn = self._add(f"turn-{name}", forms.BooleanField(initial=apart, required=False, widget=box))
            section.items.append({"item": item, "match": match, "column": column, "turn": turn})
        points = [(str(n), f"{n} {scale.get(n, '')}".strip()) for n in range(min(scale), max(scale) + 1)]
        points = [("", "Not understood: choose…"), *points, (MISSING, "No answer")]
        for place, value in enumerate(summary.values):
            meaning, allowed = (value.meaning, points[1:]) if value.understood else ("", points)
            control = self._choice(f"value-{prefix}-{place}", "", allowed, meaning) if value.text else None
            section.values.append({"value": value, "point": control})
        return section

    def _direction(self, name: str, label: str, turned: bool, scale: Labels) -> BoundField:
        low, high = (scale[end] or f"point {end}" for end in (min(scale), max(scale)))
        choices = [("", f"Low is {low}, high is {high}"), ("turned", f"Low is {high}, high is {low}")]
        return self._choice(name, label, choices, "turned" if turned else "")

    @property
    def is_corrected(self) -> bool:
        return bool(set(self.changed_data) - {"save_as", "replace"})

    def corrected(self, *, pin: bool = False) -> Options:
        """The options with what was changed. `pin` also fixes the columns that were matched and left alone."""
        data, changed = self.cleaned_data, set(self.changed_data)
        if "sheet" in changed and data["sheet"] != self.summary.sheet:
            return Options(sheet=data["sheet"] or None)
        long = [data[each.name] for each in self.long if data[each.name]]
        if changed & {each.name for each in self.long}:  # The file will have other columns.
            return Options(sheet=self.options.sheet, long=tuple(long), id=data["id"] or None)
        # Pinning the participant would answer a question about it that is still open.
        pinned = set(ROLES) - {"id" for problem in self.summary.problems if problem.choices} if pin else set()
        updates = {
            role: data[role]
            for role in ROLES
            if role in changed or (role in pinned and data[role] in dict(self.headers))
        }
        updates |= {"long": long} if pin else {}
        if changed & {each.name for each in self.within}:
            updates["within"] = list(dict.fromkeys(filter(None, (data[each.name] for each in self.within))))
        renamed = {level: data[each.name] for level, each in self.levels.items() if data[each.name] != level}
        updates |= {"levels": renamed} | ({"keep": data["keep"]} if self.keep else {})
        updates |= {name: data[name] or None for name in changed & {"sheet", "occurrence", "as_wave"}}
        if changed & {"wave", "waves"} or (pin and "waves" in data):
            updates["waves"] = () if "wave" in changed else split_list(data["waves"])
        items, points, reverse = dict(self.options.items), dict(self.options.points), []
        offered, as_is = dict(self.options.ranges), list(self.options.as_is)
        items |= {key: data[each.name] for key, each in self.others.items() if each.name in changed}
        for place, section in enumerate(self.sections):
            name = section.summary.name
            items |= self._columns(section, pin)
            points[name] = points.get(name, {}) | self._points(section)
            reverse += self._reversed(section, turned=bool(data.get(f"turn-{place}")))
            # Someone who sets an item's direction back has answered the question about it.
            as_is += [row["item"].id for row in section.items if row["turn"] and row["turn"].name in changed]
            if changed & {end.name for end in section.ends}:
                offered[name], points[name] = (data[section.ends[0].name], data[section.ends[1].name]), {}
        updates |= {"items": {} if "occurrence" in changed else items, "points": points, "ranges": offered}
        updates["as_is"] = [key for key in dict.fromkeys(as_is) if key not in reverse]
        options = Options.parse(self.options.to_data() | updates)
        options = options.turned_as(reverse, [section.instrument for section in self.sections])
        for problem, answer in self.problems:
            if answer and data[answer.name]:
                options = options.adding(problem.choices[int(data[answer.name])].options)
        return options

    def _columns(self, section: Section, pin: bool) -> dict[str, str]:
        data, names = self.cleaned_data, [name for name, _ in self.headers]
        if section.span and all(data[end.name] for end in section.span):
            first, last = (names.index(data[end.name]) for end in section.span)
            return dict(zip(section.instrument.item_ids, names[first : last + 1], strict=True))
        settled = pin and (section.summary.occurrences == 1 or self.options.occurrence)
        return {
            row["item"].id: data[row["column"].name]
            for row in section.items
            if row["column"].name in self.changed_data or (settled and data[row["column"].name])
        }

    def _reversed(self, section: Section, *, turned: bool) -> list[str]:
        """A tick sets an item apart from its scale. An item with ends of its own has its direction stated outright."""
        rows = [(row["item"], bool(self.cleaned_data[row["turn"].name])) for row in section.items if row["turn"]]
        apart = [item.id for item, chosen in rows if chosen != (turned and bool(item.scale))]
        return [section.summary.name, *apart] if turned else apart

    def _points(self, section: Section) -> dict[str, int | None]:
        changed = [row for row in section.values if row["point"] and row["point"].name in self.changed_data]
        chosen = {row["value"].text: self.cleaned_data[row["point"].name] for row in changed}
        return {text: None if point == MISSING else int(point) for text, point in chosen.items() if point}

    def clean(self) -> None:
        names = [name for name, _ in self.headers]
        for section in self.sections:
            ends = [names.index(name) for end in section.span if (name := self.cleaned_data.get(end.name))]
            size = len(section.instrument.items)
            if ends and (len(ends) == 1 or ends[1] - ends[0] + 1 != size):
                message = f"From first to last there must be {size} columns, one for each item."
                self.add_error(section.span[1].name, message)
            if section.ends and None not in (offered := [self.cleaned_data.get(end.name) for end in section.ends]):
                try:
                    Options.parse({"ranges": {"": offered}})
                except Refusal as refusal:
                    self.add_error(section.ends[1].name, f"{str(refusal).capitalize()}.")
