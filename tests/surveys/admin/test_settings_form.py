import pytest

from surveys.admin.settings_form import SettingsForm
from surveys.definitions.settings import Allocation, Analysis, Recruitment, Retest, Rules


def as_shown(form):
    return {field.html_name: field.field.prepare_value(field.value()) for field in form if field.value() is not None}


@pytest.mark.parametrize(
    "record",
    [
        Allocation(method="simple", cap=40),
        Recruitment(platform="sona", codes={"complete": "0123"}, returns={"retest": "https://example.org/{id}"}),
        Rules(pattern="off", speed_share=0.25, opposite_pairs_limit=0),
        Retest(waves=2, by_mail=False, reminder_days=0, time_zone="Europe/London"),
        Analysis(factor_weights={"Ease of use": 0}, contrast=("B", "A"), model="f =~ a + b\ng =~ c + d", seed=0),
    ],
)
def test_an_untouched_form_changes_nothing(record):
    form = SettingsForm(record, as_shown(SettingsForm(record)))
    assert form.is_valid(), form.errors
    assert (form.record, form.changes) == (record, [])


def test_empty_inputs_mean_defaults_and_fields_left_out_stay():
    form = SettingsForm(Allocation(cap=5, reservation_minutes=9), {"method": "simple"}, without=("cap",))
    assert form.is_valid()
    assert form.record == Allocation(method="simple", cap=5)
    assert form.changes == ["Randomisation", "Minutes to hold a place"]


def test_a_fault_stands_at_its_input():
    form = SettingsForm(Recruitment(), {"returns-complete": "example.org"}, choices={"returns": {"complete": "Done"}})
    assert "https://" in form.errors["returns-complete"][0]
