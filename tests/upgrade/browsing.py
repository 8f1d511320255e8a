"""A participant who knows only what the pages show, and whose answers depend on nothing but the question."""

from urllib.parse import urlencode, urljoin
from zlib import crc32

from bs4 import BeautifulSoup
from django.test import Client

CHOICES = {
    "group": "Staff",
    "age": "41",
    "uses": "Yes",
    "topic": "Loan",
    "remarks": '=1+1, "quoted"\r\nand a second line: 中文 🙂',
    "years": "0",
}
"""By field name: the start of the label to choose, or the text to type."""


def new_client(**headers):
    return Client(headers={"Host": "127.0.0.1:8000", **headers})


def text_of(tag):
    return " ".join(tag.get_text(" ").split())


class Person:
    def __init__(self, name, cookies=None, **choices):
        self.name, self.client, self.choices = name, new_client(), CHOICES | choices
        self.client.cookies.load(cookies or {})

    def open(self, address):
        return self._land(address, self.client.get(address))

    def send(self, address, data):
        return self._land(
            address, self.client.post(address, urlencode(data, True), "application/x-www-form-urlencoded")
        )

    def _land(self, address, response):
        while response.status_code in (301, 302, 303):
            address = urljoin(address, response["Location"])
            response = self.client.get(address)
        assert response.status_code == 200, f"{self.name} got status {response.status_code}"
        self.address, self.page = address, BeautifulSoup(response.content, "html.parser")
        return self

    def filled_form(self, **more):
        """The address and content that the page's form would post, once filled in."""
        form = self.page.form
        data = {field["name"]: field["value"] for field in form.select("[type=hidden]")}
        if form.select("[name=consent]"):
            data["consent"] = "yes"
        for fieldset in form.select("fieldset"):
            data[fieldset.select_one("[name]")["name"]] = self._answer(fieldset)
        return urljoin(self.address, form.get("action", "")), data | more

    def _answer(self, fieldset):
        name, options = fieldset.select_one("[name]")["name"], fieldset.select("[type=radio], [type=checkbox]")
        if not options:
            return self.choices.get(name, "")
        if name in self.choices:
            return next(tag["value"] for tag in options if text_of(tag.parent).startswith(self.choices[name]))
        if options[0]["type"] == "checkbox":
            return [options[0]["value"], options[-1]["value"]]
        if "lowest" in fieldset.legend.text:  # An attention check, whose field has a misleading name.
            return options[0]["value"]
        return options[crc32(f"{self.name} {name}".encode()) % len(options)]["value"]

    def next(self, pages=1):
        for _ in range(pages):
            self.send(*self.filled_form())
            assert not self.page.select(".alert"), f"{self.name}: {text_of(self.page.select_one('.alert'))}"
        return self

    def finish(self):
        """Returns what each of the remaining pages showed."""
        seen = []
        while self.page.select("form [name=page]") and not self.code:
            seen.append(self.shown() | {"questions": sorted(self.shown()["questions"])})
            assert len(seen) < 20, f"{self.name} never reaches the end"
            self.next()
        return seen

    def shown(self):
        files = [self.client.get(tag["src"]) for tag in self.page.select("main img, video, track")]
        return {
            "text": [text_of(tag) for tag in self.page.select(".prose")],
            "questions": [text_of(tag) for tag in self.page.select("legend")],
            "files": [[file.status_code, crc32(file.getvalue())] for file in files],
        }

    @property
    def code(self):
        return (tag := self.page.select_one(".code strong")) and tag.text

    @property
    def cookies(self):
        return {name: cookie.value for name, cookie in self.client.cookies.items()}
