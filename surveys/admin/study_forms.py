"""Forms for a study's own fields and settings records."""

from typing import Any

from django import forms

from surveys.admin.condition_forms import VersionField, versions_of
from surveys.admin.editing import StudyForm, StudySettings
from surveys.admin.languages import code_of
from surveys.admin.settings_form import ProseField
from surveys.definitions.outcomes import possible_primaries
from surveys.definitions.platforms import PLATFORMS
from surveys.definitions.study import Flow
from surveys.models import Study
from surveys.studies.setup import setup_of

WAYS_OUT = {
    "complete": "finished",
    "no_consent": "did not consent",
    "screened_out": "screened out",
    "failed_quiz": "failed the quiz",
    "study_full": "study full",
    "timed_out": "out of time",
    "retest": "finished a retest",
}


class BasicsForm(StudyForm):
    title = forms.CharField(max_length=200, help_text="Participants see it, so it should not give the conditions away.")
    internal_name = forms.CharField(
        max_length=200, required=False, help_text="What your team calls it. Participants never see it. Optional."
    )
    consent = ProseField(
        label="Consent text",
        required=False,
        help_text="What people agree to before they start. Use the wording that your ethics approval covers.",
        widget=forms.Textarea({"rows": 7}),
    )
    terminology = ProseField(
        required=False, help_text="Words that participants should know, such as what you mean by “AI system”. Optional."
    )
    debrief = ProseField(required=False, help_text="Shown at the end. Optional.")
    minutes = forms.IntegerField(
        label="Expected duration (minutes)",
        required=False,
        help_text="Shown to participants, and used to flag answers that came too fast.",
    )
    slug = forms.SlugField(label="Name in the link", max_length=80, help_text="Fixed once the study has opened.")
    language = forms.CharField(
        max_length=40, initial="en", help_text="The language that you write in, such as English or de."
    )
    time_limit_minutes = forms.IntegerField(label="Time limit (minutes)", required=False, help_text="Empty for none.")
    system = VersionField(
        label="System version",
        required=False,
        help_text="The release being rated, from Systems. Stored responses keep the one that they rated.",
    )
    primary = forms.ChoiceField(label="Leads the report", required=False)
    folds = {"Address, language, time limit and system": ("slug", "language", "time_limit_minutes", "system")}

    def __init__(self, study: Study, data: Any = None, files: Any = None) -> None:
        super().__init__(study, data, files)
        fields: Any = self.fields
        fields["system"].offer(versions_of(study), "None")
        flow, primary = setup_of(study).flow, self.before.get("primary")
        titles = {name: each.display_name for name, each in flow.instruments.items()}
        outcomes = dict.fromkeys(filter(None, [*possible_primaries(flow), primary]))
        fields["primary"].choices = [("", "The first instrument after a stimulus or trial")]
        fields["primary"].choices += [(name, titles.get(name, name)) for name in outcomes]
        if len(outcomes) < 2 and not primary:
            del fields["primary"]
        fields["slug"].disabled = study.state != Study.State.DRAFT

    def is_set(self, field: forms.BoundField) -> bool:
        return field.name != "slug" and super().is_set(field)

    def clean_slug(self) -> str:
        slug = self.cleaned_data["slug"]
        if Study.objects.filter(slug__iexact=slug).exclude(pk=self.study.pk).exists():
            raise forms.ValidationError("Another study has this name in its link.")
        return slug

    def clean_language(self) -> str:
        return code_of(self.cleaned_data["language"])

    def clean(self) -> None:
        self.check(Flow, {name: value for name, value in self.entry().items() if name in Flow.model_fields})
        if {"minutes", "time_limit_minutes"} & set(self.changed_data):
            minutes, limit = self.cleaned_data.get("minutes"), self.cleaned_data.get("time_limit_minutes")
            if minutes and limit and limit < minutes:
                self.add_error("time_limit_minutes", f"Allow at least the expected {minutes} minutes.")


class ExclusionsForm(StudyForm):
    excludes = forms.MultipleChoiceField(
        label="Excluded studies",
        required=False,
        help_text="Nobody may take part both in this study and in one ticked here, by platform id.",
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, study: Study, data: Any = None, files: Any = None) -> None:
        super().__init__(study, data, files)
        field: Any = self.fields["excludes"]
        field.choices = list(study.team.studies.exclude(pk=study.pk).values_list("slug", "title"))
        if not field.choices:
            field.help_text = "When the team has other studies, you can keep their participants out."


class AllocationForm(StudySettings):
    name = "allocation"


class RecruitmentForm(StudySettings):
    name = "recruitment"
    choices = {
        "platform": {key: platform.name or "None of these" for key, platform in PLATFORMS.items()},
        "codes": WAYS_OUT,
        "returns": WAYS_OUT,
    }
    folds = {
        "Codes for people who do not finish, and for retests": [f"codes-{way}" for way in list(WAYS_OUT)[1:]],
        "Return addresses for them": [f"returns-{way}" for way in list(WAYS_OUT)[1:]],
        "Id parameter": ["id_parameter"],
    }


class RulesForm(StudySettings):
    name = "rules"
    folds = {
        "Thresholds": (
            *("speed_share", "long_string_limit", "opposite_pairs_limit"),
            *("similar_pairs_limit", "similar_pairs_gap"),
        )
    }


class RetestForm(StudySettings):
    name = "retest"
