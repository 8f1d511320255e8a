import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from PIL import Image

from surveys.models import Role, Study, Team
from surveys.refusal import Refusal
from tests.factories import make_team

WITH_IMAGE = """
slug: loans
title: Loans
conditions: [{name: P, stimulus: {image: positive.png, image_description: Bars}}]
questionnaires: [xeq]
"""


def test_the_first_study_makes_a_team_for_the_operators(db, capsys):
    operator = User.objects.create_superuser("admin")
    call_command("load_study", "xeq-quick", "--open")
    assert capsys.readouterr().out.endswith("\nhttp://127.0.0.1:8000/s/xeq-quick/\n")
    assert Study.within_reach(operator, Role.OWNER).get().state == "open"


def test_with_several_teams_one_must_be_named(team):
    make_team("Search")
    with pytest.raises(Refusal, match="--team: Lending, Search"):
        call_command("load_study", "xeq-quick")
    call_command("load_study", "xeq-quick", "--team", "lending")
    assert Study.objects.get().team == team


def test_a_study_that_cannot_open_leaves_nothing_behind(transactional_db, tmp_path, settings):
    settings.MEDIA_ROOT = tmp_path / "files"
    Image.new("RGB", (2, 2)).save(tmp_path / "positive.png")
    (path := tmp_path / "study.yaml").write_text(WITH_IMAGE)
    with pytest.raises(Refusal, match="consent"):
        call_command("load_study", path, "--open")
    assert not Team.objects.exists() and not list(settings.MEDIA_ROOT.rglob("*.png"))
    call_command("load_study", path)
    assert [(settings.MEDIA_ROOT / name).is_file() for name in Study.objects.get().revision.flow.files] == [True]


@pytest.mark.parametrize(("source", "cause"), [("xeq-quik", "neither a file nor a template"), (".", "cannot be used")])
def test_a_wrong_source_names_its_cause(db, source, cause):
    with pytest.raises(Refusal, match=cause):
        call_command("load_study", source)
