"""Forms for a study's own fields and settings records."""

from typing import Any

from django import forms

from surveys.admin.condition_forms import versions_of
from surveys.admin.editing import RecordForm, StudyForm, StudySettings
from surveys.definitions import settings
from surveys.definitions import study as schema
from surveys.fieldwork.recruitment import PLATFORMS
from surveys.models import Study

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
    folds = {"Address, language, time limit and system": ("slug", "language", "time_limit_minutes", "system_version")}

    class Meta(RecordForm.Meta):
        model = Study
        fields = [
            *("title", "consent", "terminology", "debrief", "minutes"),
            *("slug", "language", "time_limit_minutes", "system_version"),
        ]
        widgets = {
            "consent": forms.Textarea({"rows": 7}),
            "terminology": forms.Textarea({"rows": 3}),
            "debrief": forms.Textarea({"rows": 3}),
        }
        labels = {
            "consent": "Consent text",
            "minutes": "Expected duration (minutes)",
            "slug": "Name in the link",
            "time_limit_minutes": "Time limit (minutes)",
        }
        help_texts = {
            "title": "Participants see it, so it should not give the conditions away.",
            "consent": "What people agree to before they start. Use the wording that your ethics approval covers.",
            "terminology": "Words that participants should know, such as what you mean by “AI system”. Optional.",
            "debrief": "Shown at the end. Optional.",
            "minutes": "Shown to participants, and used to flag answers that came too fast.",
            "slug": "Fixed once the study has opened.",
            "language": "The code of the language that you write in, such as en or de.",
            "time_limit_minutes": "Empty for none.",
            "system_version": "The release being rated, from Systems.",
        }

    def prepare(self) -> None:
        self.offer("system_version", versions_of(self.study.team_id), "None")
        self.fields["slug"].disabled = self.study.state != Study.State.DRAFT

    def is_set(self, field: forms.BoundField) -> bool:
        return field.name != "slug" and super().is_set(field)

    def clean_slug(self) -> str:
        slug = self.cleaned_data["slug"]
        if Study.objects.filter(slug__iexact=slug).exclude(pk=self.study.pk).exists():
            raise forms.ValidationError("Another study has this name in its link.")
        return slug

    def clean_language(self) -> str:
        return self.cleaned_data["language"].lower()

    def clean(self) -> None:
        self.check(
            schema.Flow, {name: value for name, value in self.cleaned_data.items() if name in schema.Flow.model_fields}
        )


class QuizLimitForm(StudyForm):
    class Meta(RecordForm.Meta):
        model = Study
        fields = ["quiz_mistakes_allowed"]
        labels = {"quiz_mistakes_allowed": "Mistakes allowed"}
        help_texts = {"quiz_mistakes_allowed": "With more than this, the person's study ends."}


class ExclusionsForm(StudyForm):
    class Meta(RecordForm.Meta):
        model = Study
        fields = ["excludes"]
        widgets = {"excludes": forms.CheckboxSelectMultiple}
        labels = {"excludes": "Excluded studies"}
        help_texts = {"excludes": "Nobody may take part both in this study and in one ticked here, by platform id."}

    def prepare(self) -> None:
        others: Any = self.study.team.studies.exclude(pk=self.study.pk)
        self.offer("excludes", others, None)
        if not others:
            self.fields["excludes"].help_text = "When the team has other studies, you can keep their participants out."


class AllocationForm(StudySettings):
    name, record_class = "allocation", settings.Allocation


class RecruitmentForm(StudySettings):
    name, record_class = "recruitment", settings.Recruitment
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
    name, record_class = "rules", settings.Rules
    folds = {
        "Thresholds": (
            *("speed_share", "long_string_limit", "opposite_pairs_limit"),
            *("similar_pairs_limit", "similar_pairs_gap"),
        )
    }


class RetestForm(StudySettings):
    name, record_class = "retest", settings.Retest
