"""The researcher's decisions. Fields go by an item's place, since its id may be any text."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from django import forms

from analysis.psychometrics.plan import Choices
from analysis.psychometrics.results.consistency import PairRate
from analysis.scale_building.deriving import DerivationSettings, Names
from analysis.scale_building.review import Decision, Draft, ReviewSettings, revised
from surveys.instruments.schema import Instrument
from surveys.refusal import Refusal


class _Publishing(forms.Form):
    name = forms.CharField(
        label="Name of the instrument",
        max_length=100,
        help_text="A name that your team has used makes its next version.",
    )


class ReviewForm(_Publishing):
    cutoff = forms.FloatField(
        label="Keep items whose I-CVI reaches",
        min_value=0,
        max_value=1,
        widget=forms.NumberInput({"step": "0.01"}),
        help_text="0.78 is usual. The XEQ paper kept items above 0.75.",
    )

    def __init__(self, pool: Instrument, kept: Collection[str], start: dict[str, Decision], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.pool = pool
        for place, item in enumerate(pool.items):
            words = start.get(item.id) or item
            self.fields[f"keep{place}"] = forms.BooleanField(required=False, initial=item.id in kept)
            self.fields[f"text{place}"] = forms.CharField(
                required=False,
                max_length=1000,
                initial=words.text,
                widget=forms.Textarea({"rows": 2, "aria-label": f"Wording of {item.id}"}),
            )
            self.fields[f"factor{place}"] = forms.CharField(
                required=False,
                max_length=100,
                initial=words.factor,
                widget=forms.TextInput({"list": "dimensions", "aria-label": f"Dimension of {item.id}"}),
            )

    def clean(self) -> None:
        for place in range(len(self.pool.items)):
            if self.cleaned_data.get(f"keep{place}") and self.cleaned_data.get(f"text{place}") == "":
                self.add_error(f"text{place}", "Give the wording, or do not keep this item.")

    def _decisions(self) -> dict[str, Decision]:
        data = self.cleaned_data
        return {
            key: Decision(text=" ".join(data[f"text{place}"].split()), factor=data[f"factor{place}"])
            for place, key in enumerate(self.pool.item_ids)
        }

    def _kept(self) -> tuple[str, ...]:
        return tuple(key for place, key in enumerate(self.pool.item_ids) if self.cleaned_data[f"keep{place}"])

    def settings(self, *, with_ticks: bool) -> ReviewSettings:
        draft = Draft(
            name=self.cleaned_data["name"],
            rated={item.id: item.text for item in self.pool.items},
            decisions=self._decisions(),
            kept=self._kept() if with_ticks else None,
        )
        return ReviewSettings(cutoff=self.cleaned_data["cutoff"], draft=draft)

    def instrument(self) -> Instrument:
        if "cutoff" in self.changed_data:
            raise Refusal("The ticks do not follow the new cut-off yet. Apply it first, or set it back.")
        decisions = self._decisions()
        return revised(self.pool, self.cleaned_data["name"], {key: decisions[key] for key in self._kept()})


class DerivationForm(forms.Form):
    seed = forms.IntegerField(
        min_value=0, max_value=2**32 - 1, help_text="Decides the split. Choose it once: trying several spoils the test."
    )
    factors = forms.IntegerField(
        label="Number of factors",
        required=False,
        min_value=1,
        max_value=50,
        help_text="Empty for as many as parallel analysis finds.",
    )
    flip = forms.BooleanField(
        label="Score the other way round", required=False, help_text="If high scores have gone to the wrong end."
    )

    def __init__(self, pool: Instrument, settings: DerivationSettings, **arguments: Any) -> None:
        choices = settings.choices
        super().__init__(
            initial={"seed": settings.seed, "factors": settings.factors, "flip": choices.flip}, **arguments
        )
        self.pool, self.pairs = pool, list(dict.fromkeys(pool.opposite_pairs + pool.similar_pairs))
        overruled = dict.fromkeys(choices.keep, "keep") | dict.fromkeys(choices.drop, "drop")
        for place, item in enumerate(pool.items):
            self.fields[f"item{place}"] = forms.ChoiceField(
                choices=[("", "By the rules"), ("keep", "Keep"), ("drop", "Drop")],
                required=False,
                initial=overruled.get(item.id),
                widget=forms.Select({"aria-label": f"Decision on {item.id}"}),
            )
        for place, pair in enumerate(self.pairs):
            self.fields[f"pair{place}"] = forms.BooleanField(
                required=False,
                initial=pair in choices.remove_pairs,
                widget=forms.CheckboxInput({"aria-label": f"Remove {pair[0]} and {pair[1]}"}),
            )

    def pair_rows(self, rates: Sequence[PairRate]) -> list[dict[str, Any]]:
        """Every declared pair, the most often inconsistent first."""
        items, rated = {item.id: item for item in self.pool.items}, {rate.items: rate for rate in rates}
        fields = {pair: self[f"pair{place}"] for place, pair in enumerate(self.pairs)}
        return [
            {"rate": rated.get(pair), "items": [items[key] for key in pair], "field": fields[pair]}
            for pair in rated | fields
            if pair in fields
        ]

    def clean(self) -> None:
        removed = {item_id for pair in self._removed() for item_id in pair}
        if both := removed & set(self._decided("keep")):
            raise forms.ValidationError(f"'{min(both)}' is set to be kept, but its pair to be removed. Choose one.")

    def settings(self, names: Names) -> DerivationSettings:
        data = self.cleaned_data
        choices = Choices(
            keep=self._decided("keep"), drop=self._decided("drop"), remove_pairs=self._removed(), flip=data["flip"]
        )
        return DerivationSettings(seed=data["seed"], factors=data["factors"], choices=choices, names=names)

    def _decided(self, way: str) -> tuple[str, ...]:
        return tuple(
            key for place, key in enumerate(self.pool.item_ids) if self.cleaned_data.get(f"item{place}") == way
        )

    def _removed(self) -> tuple[tuple[str, str], ...]:
        return tuple(pair for place, pair in enumerate(self.pairs) if self.cleaned_data.get(f"pair{place}"))


class PublishForm(_Publishing):
    shown = forms.IntegerField(widget=forms.HiddenInput)
    """The request whose results were on the page."""

    def __init__(self, derived: Instrument, names: Names, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.derived, self.factors = derived, sorted(derived.factors)
        self.fields["name"].initial = names.instrument or derived.name
        for place, name in enumerate(self.factors):
            items = derived.factors[name]
            about = f"{len(items)} items, led by “{max(items, key=lambda item: item.weight).text}”"
            # Factors can change places between derivations, so a name follows most of the items that had it.
            [(earlier, _)] = Counter(names.factor_of.get(item.id, "") for item in items).most_common(1)
            self.fields[f"factor{place}"] = forms.CharField(
                label=f"Name for “{name}”", max_length=100, initial=earlier or name, help_text=about
            )

    def names(self) -> Names:
        """Whichever were given, even if the form is not complete."""
        self.is_valid()
        given = {name: self.cleaned_data.get(f"factor{place}", name) for place, name in enumerate(self.factors)}
        factor_of = {item.id: new for old, new in given.items() if new != old for item in self.derived.factors[old]}
        return Names(instrument=self.cleaned_data.get("name", ""), factor_of=factor_of)

    def factor_names(self) -> dict[str, str]:
        return {name: self.cleaned_data[f"factor{place}"] for place, name in enumerate(self.factors)}
