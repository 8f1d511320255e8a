"""A team's logo and colour, who may frame a page, and how much a page weighs."""

import io
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from surveys import colours
from surveys.accounts import brands
from surveys.views import framing
from tests.factories import make_study
from tests.visitor import arrive

ORIGIN = "https://app.example.com"


def test_contrast_is_that_of_wcag():
    assert colours.contrast("#000000", "#ffffff") == pytest.approx(21)
    assert colours.contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.005)


@given(st.binary(min_size=3, max_size=3))
def test_any_colour_gets_shades_that_can_be_read(channels):
    colour = f"#{channels.hex()}"
    light, dark = colours.shades_of(colour)
    pairs = [(light, "#ffffff"), (light, "#f5f7f9"), (dark, "#12171d"), (dark, "#1d242d")]
    assert min(colours.contrast(*pair) for pair in pairs) >= 4.5
    assert light == colour or colours.contrast(colour, "#f5f7f9") < 4.5


def test_an_owner_sets_the_logo_and_colour_of_a_running_study(study, owner_client):
    assert not arrive(study).page.select("style, .logo")
    Image.new("RGB", (2000, 500), "red").save(picture := io.BytesIO(), "jpeg")
    address = reverse("admin:brand", args=[study.team_id])
    assert "hex code" in owner_client.post(address, {"colour": "red;}"}).text
    assert "not a whole PNG" in owner_client.post(address, {"logo": SimpleUploadedFile("a.svg", b"<svg/>")}).text
    owner_client.post(address, {"colour": "FD0", "logo": SimpleUploadedFile("logo.jpg", picture.getvalue())})
    owner_client.post(address, {"colour": "#ffdd00"})
    assert "darkened to" in owner_client.get(address).text
    visitor = arrive(study)
    logo = visitor.page.select_one(".logo img")
    assert "--brand:#ffdd00" in visitor.page.style.text and logo["alt"] == "Lending"
    assert Image.open(io.BytesIO(visitor.client.get(logo["src"]).content)).size == (352, 88)
    owner_client.post(address, {"remove_logo": "on"})
    assert not arrive(study).page.select("style, .logo") and visitor.client.get(logo["src"]).status_code == 404


def pages_of(study):
    visitor = arrive(study)
    yield visitor
    yield visitor.agree()
    yield visitor.post()
    yield visitor.post()  # Every question is marked as missing.
    yield visitor.finish()
    yield visitor.follow("Withdraw from this study")
    yield visitor.post()
    yield arrive(study, "?id=bob").post(consent="no")


@pytest.mark.parametrize(("origins", "allowed", "old_header"), [([], "'none'", "DENY"), ([ORIGIN], ORIGIN, None)])
def test_only_the_listed_sites_may_frame_a_page(team, origins, allowed, old_header):
    for visitor in pages_of(make_study(team, panel_origins=origins)):
        assert f"frame-ancestors {allowed};" in visitor.response["Content-Security-Policy"]
        assert visitor.response.get("X-Frame-Options") == old_header


def test_a_form_cannot_name_its_own_site_and_a_preview_is_never_framed(team, owner_client, rf):
    assert framing.posted_origins(rf.post("/", {framing.FIELD: framing.signed((ORIGIN,)) + "x"})) == ()
    preview = owner_client.get(reverse("admin:preview", args=[make_study(team, panel_origins=[ORIGIN]).pk, 0]))
    assert "frame-ancestors 'none'" in preview["Content-Security-Policy"]


def test_a_table_scrolls_in_a_box_that_the_keyboard_reaches(team):
    page = arrive(make_study(team, consent="| Data | Kept for |\n|-|-|\n| Answers | `<table>` |")).page
    assert [box.table.code.text for box in page.select(".table[tabindex='0']")] == ["<table>"]


def size_of(name):
    return Path(finders.find(name.removeprefix("/static/"))).stat().st_size


def test_a_page_with_all_that_it_loads_is_under_30_kb_and_the_panel_script_under_5(team):
    brands.change(team, "test", "#6b3fa0", None)
    for visitor in pages_of(make_study(team, panel_origins=[ORIGIN])):
        files = [tag.get("src") or tag["href"] for tag in visitor.page.select("script[src], link[rel=stylesheet]")]
        assert len(visitor.response.content) + sum(map(size_of, files)) < 30_000, visitor.heading
    assert size_of("panel.js") < 5000
