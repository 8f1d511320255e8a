"""A team's product, on another site than Clarimeter, and someone who uses its panel in Chromium.

from tests.embedding import product  # noqa: F401

study = make_study(panel_origins=[product.origin])
product.visit(study, id="ann", version="2.0", context={"plan": "pro"}).open().agree().answer(4, why="Clear.")
"""

import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from django.utils.html import escape

from surveys.admin.product import snippet
from surveys.studies.setup import setup_of

PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Loans</title><link rel="icon" href="data:,">
<meta name="viewport" content="width=device-width, initial-scale=1">
<main><h1>Your loan</h1><p>The assistant advises against it.</p><button>Ask why</button></main>{}"""
LISTEN = """window.heard = [];
for (const name of ["finished", "closed"]) addEventListener("clarimeter:" + name, () => heard.push(name));"""


class Site(ThreadingHTTPServer):
    """Serves `html` at every address, under a policy as strict as a team's could be."""

    def __init__(self, clarimeter):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin, self.html = f"http://127.0.0.1:{self.server_port}", ""
        self.policy = f"default-src 'none'; img-src data:; script-src {clarimeter}; frame-src {clarimeter}"
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Security-Policy", self.server.policy)
        self.end_headers()
        self.wfile.write(PAGE.format(self.server.html).encode())

    def log_message(self, *_):
        pass


class Product:
    def __init__(self, site, browser):
        self.site, self.origin, self.browser = site, site.origin, browser
        self.new_browser()

    def new_browser(self, **options):
        """One that remembers nothing, and blocks third-party cookies."""
        self.page = self.browser.new_context(**options).new_page()
        self.page.set_default_timeout(20_000)
        self.page.add_init_script(LISTEN)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        blocked = {"disableThirdPartyCookieMetadata": True, "disableThirdPartyCookieHeuristics": True}
        self.page.context.new_cdp_session(self.page).send(
            "Network.setCookieControls", {"enableThirdPartyCookieRestriction": True, **blocked}
        )
        return self

    def visit(self, study, context=None, **data):
        """Load a page that has the admin's snippet, with these `data-` attributes filled in or added."""
        study.refresh_from_db()
        tag = snippet(setup_of(study))
        for name, value in (data | {f"context-{name}": value for name, value in (context or {}).items()}).items():
            tag = re.sub(rf'\s+data-{name}="[^"]*"', "", tag).replace("></", f' data-{name}="{escape(value)}"></')
        self.site.html = tag
        self.page.goto(self.origin)
        self.page.locator("clarimeter-panel").wait_for(state="attached")
        return self

    @property
    def panel(self):
        frame = self.page.locator("iframe").element_handle().content_frame()
        frame.wait_for_url(lambda address: address.startswith("http"))
        return frame

    @property
    def heard(self):
        """The events that the page has been told of."""
        return self.page.evaluate("heard")

    def open(self):
        self.page.get_by_role("button", name="Give feedback").click()
        return self

    def press(self, name):
        with self.panel.expect_navigation():
            self.panel.get_by_role("button", name=name).click()
        return self

    def agree(self):
        return self.press("I agree")

    def answer(self, point, **answers):
        """Give `point` to every scale on the page but those in `answers`, which also has any texts, and go on."""
        self.panel.evaluate(
            """([point, answers]) => document.querySelectorAll("fieldset :is(input, textarea)").forEach((input) => {
                if (input.type === "radio") input.checked = input.value === String(answers[input.name] ?? point);
                else input.value = answers[input.name] ?? "";
            })""",
            [point, answers],
        )
        return self.press(re.compile("Continue|Finish"))


@pytest.fixture
def product(live_server, browser, settings):
    settings.CLARIMETER_URL = live_server.url
    with Site(live_server.url) as site:
        yield Product(site, browser)
