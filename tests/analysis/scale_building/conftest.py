import pytest
from bs4 import BeautifulSoup

from tests.worker import do_one_job


class Tab:
    """One of a study's tabs, with a worker that runs between requests."""

    def __init__(self, client, study, route):
        self.client, self.address = client, f"/admin/studies/{study.pk}/{route}/"
        self.client.get(self.address)
        self.load()

    def load(self):
        do_one_job("scale building")
        return self.read(self.client.get(self.address))

    def read(self, reply):
        self.page = BeautifulSoup(reply.content, "html.parser")
        self.text = " ".join(self.page.body.text.split())
        return self

    def fields(self):
        main = self.page.select_one(".cm-page")
        ticked = {tag["name"]: "on" for tag in main.select("input[checked]")}
        typed = {tag["name"]: tag.get("value", "") for tag in main.select("input:not([type=checkbox])")}
        chosen = {tag.parent["name"]: tag["value"] for tag in main.select("option[selected]")}
        return ticked | typed | chosen | {tag["name"]: tag.text for tag in main.select("textarea")}

    def do(self, action, **changes):
        reply = self.client.post(self.address, self.fields() | changes | {"do": action})
        return self.load() if reply.status_code == 302 else self.read(reply)


@pytest.fixture
def open_tab(owner_client):
    return lambda study, route: Tab(owner_client, study, route)
