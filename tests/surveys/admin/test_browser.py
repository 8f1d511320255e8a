from PIL import Image

from surveys.models import Study
from surveys.studies import storage
from tests.factories import PASSWORD


def test_a_new_researcher_designs_and_opens_a_study(browser, live_server, owner, tmp_path):
    Image.new("RGB", (4, 4)).save(picture := tmp_path / "positive.png")
    page, errors = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("pageerror", errors.append)

    def press(name):
        page.get_by_role("button", name=name, exact=True).last.click()

    page.goto(live_server.url)
    page.get_by_label("Mail address or user name").fill(owner.email)
    page.get_by_label("Password").fill(PASSWORD)
    press("Sign in")
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Title").fill("Loans")
    page.get_by_label("Consent text").fill("We store your answers.")
    for number, name in enumerate(["Clear", "Vague"]):
        page.get_by_label("Name", exact=True).nth(number).fill(name)
    page.get_by_text("Image, video or link").first.click()
    page.get_by_label("Image", exact=True).first.set_input_files(picture)
    assert page.get_by_label("Image description").first.input_value() == "", "a file's name must not be copied"
    page.get_by_label("Image description").first.fill("Bars")
    press("Create study")
    press("Open the study")
    assert page.get_by_label("Link for participants").input_value().endswith("/s/loans/")

    page.get_by_role("link", name="Design").click()
    page.get_by_role("link", name="Screening").click()
    page.wait_for_load_state()
    for text in ("Age", "Height"):
        press("+ Add screening question")
        page.get_by_label("Question", exact=True).last.fill(text)
        page.get_by_label("Kind").last.select_option("number")
    assert not page.get_by_label("Options", exact=True).last.is_visible()
    press("Move up")
    press("Save")
    page.get_by_text("Saved.").wait_for()

    page.get_by_role("link", name="Sample size").click()
    page.get_by_label("Effect").fill("0.8")
    page.keyboard.press("Enter")
    page.get_by_text("26 in each").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    made = storage.definition_of(Study.objects.get(state="open"))
    assert ([question.id for question in made.screening], errors) == (["height", "age"], [])
    assert made.stimuli[0].image.endswith(".png")
