from bs4 import BeautifulSoup
from django.urls import reverse

from surveys.admin.languages import code_of
from tests.factories import make_study


def test_a_language_can_be_given_by_name():
    typed = ["French", " français", "FR", "pt_BR", "Brazilian Portuguese", "Chinese"]
    assert list(map(code_of, typed)) == ["fr", "fr", "fr", "pt-br", "pt-br", "zh"]


def test_what_a_language_lacks_is_shown_before_opening_and_not_folded_away(owner_client, team):
    study = make_study(team, opened=False, questionnaires=["sse"], translations={"de": {"title": "Suche"}})
    assert "Not yet in “de”: the consent text" in owner_client.get(reverse("admin:overview", args=[study.pk])).text
    html = owner_client.get(reverse("admin:translations", args=[study.pk]) + "?language=German").text
    label = BeautifulSoup(html, "html.parser").find("label", string="Strongly Agree")
    assert "Not translated yet" in label.parent.text
    assert not label.find_parent("details")
