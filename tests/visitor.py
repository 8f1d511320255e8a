"""A participant without JavaScript, who knows only what the pages show."""

from urllib.parse import urlencode, urljoin

from bs4 import BeautifulSoup
from django.test import Client


class Visitor:
    def __init__(self, address=None, **headers):
        self.client = Client(enforce_csrf_checks=True, headers=headers)
        self.seen = []
        if address:
            self.open(address)

    def open(self, address):
        return self._land(address, self.client.get(address))

    def _land(self, address, response):
        while response.status_code in (301, 302, 303):
            address = urljoin(address, response["Location"])
            response = self.client.get(address)
        self.address, self.response = address, response
        self.page = BeautifulSoup(response.content, "html.parser")
        self.seen.append(f"{address}\n{response.headers}\n{response.content.decode()}")
        return self

    def form(self, **values):
        """The address and content of a post, which can be sent more than once."""
        form = self.page.form
        hidden = {field["name"]: field["value"] for field in form.find_all("input", type="hidden")}
        return urljoin(self.address, form.get("action", "")), hidden | values

    def send(self, address, data):
        body = urlencode(data, doseq=True)
        return self._land(address, self.client.post(address, body, "application/x-www-form-urlencoded"))

    def post(self, **values):
        return self.send(*self.form(**values))

    def agree(self, **values):
        return self.post(consent="yes", **values)

    def follow(self, text):
        return self.open(urljoin(self.address, self.page.find("a", string=text)["href"]))

    def choose(self, label):
        radio = next(tag for tag in self.page.select("label") if tag.get_text().startswith(label)).input
        return self.post(**{radio["name"]: radio["value"]})

    @property
    def names(self):
        """What the page asks, in order."""
        return [fieldset.find(attrs={"name": True})["name"] for fieldset in self.page.find_all("fieldset")]

    def name_of(self, text):
        return next(tag for tag in self.page.select("fieldset") if text in tag.legend.text).select_one("[name]")["name"]

    def plausible(self):
        """An answer to every scale on the page, in no pattern."""
        answers = {}
        scales = (fieldset.find_all("input", type="radio") for fieldset in self.page.find_all("fieldset"))
        for number, radios in enumerate(filter(None, scales)):
            answers[radios[0]["name"]] = radios[(1, 1, 3, 2, 3)[number % 5] % len(radios)]["value"]
        return answers

    def finish(self, **values):
        while self.page.select("form button") and (self.page.select("fieldset") or "Step" in self.text):
            asked = self.names if values else ()
            self.post(**self.plausible() | {name: value for name, value in values.items() if name in asked})
            assert not self.page.select(".alert"), self.text
        return self

    @property
    def heading(self):
        return self.page.h1.text

    @property
    def text(self):
        return " ".join(self.page.body.get_text(" ").split())

    @property
    def code(self):
        return (tag := self.page.select_one(".code strong")) and tag.text

    @property
    def personal_link(self):
        return (tag := self.page.select_one("footer code")) and tag.text


def arrive(study, query=""):
    return Visitor(f"/s/{study.slug}/{query}")


def complete(study, query="", **values):
    return arrive(study, query).agree().finish(**values)
