from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.surveys.stimuli.tasks import address, arrive, searching, stored, study_with


@pytest.fixture
def system(live_server):
    """A team's own system, on another origin."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(302 if self.path.startswith("/moved") else 200)
            self.send_header("Location", f"http://localhost:{self.server.server_port}{self.path[6:]}")
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<script src="{live_server.url}/static/interaction/events.js"></script>'.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_script_reports_across_origins_pages_and_a_lost_reply(browser, system, team):
    response, page = arrive(study_with(team, {"link": system, "track": True})), browser.new_page()
    page.goto(system)
    assert page.evaluate("clarimeter.query('a passer-by')") is False
    page.goto(address(response))
    page.route("**/events/", lambda route: (route.fetch(), route.abort()), times=1)
    assert page.evaluate("clarimeter.query('café')") is True
    page.goto(f"{system}next")
    assert page.evaluate("async () => await clarimeter.view(12) && clarimeter.done('x'.repeat(4999) + '😀')") is True
    assert stored(response) == [("query", "café"), ("view", "12"), ("done", "x" * 4999 + "\ufffd")]
    assert page.evaluate("clarimeter.done({choice: 'B', sure: [1, true]})") is True
    assert stored(response)[-1] == ("done", '{"choice":"B","sure":[1,true]}')


def test_an_embedded_system_may_redirect_to_another_host(browser, live_server, system, team):
    response = arrive(study_with(team, {"link": f"{system}moved/", "track": True, "embed": True}))
    page = browser.new_page()
    page.goto(f"{live_server.url}/p/{response.participant.key}/")
    assert page.frames[1].evaluate("clarimeter.query('rates')") is True
    assert stored(response) == [("query", "rates")]


def test_the_search_works_on_a_small_phone_without_scripts_and_passes_axe(browser, live_server, team):
    phone = {"viewport": {"width": 320, "height": 640}}
    plain, checking = browser.new_page(java_script_enabled=False, **phone), browser.new_page(**phone)
    complaints = []
    plain.on("console", lambda message: complaints.append(message.text))
    for interface, collection in [("bars", "harbour-news"), ("confidence", "harbour-news-quiz")]:
        response = arrive(study_with(team, searching(interface, collection)))
        plain.goto(live_server.url + address(response))
        plain.get_by_role("searchbox").fill("island ferry winter")
        plain.get_by_role("button", name="Search", exact=True).click()
        plain.wait_for_url("**?q=*")
        listing = plain.url
        plain.get_by_role("button", name="Islanders face").click()
        plain.wait_for_url("**document=*")
        assert stored(response) == [("query", "island ferry winter"), ("view", "11")]
        for url in (listing, plain.url):
            checking.goto(url)
            assert checking.evaluate("document.documentElement.scrollWidth") == 320
            assert [fault["id"] for fault in Axe().run(checking).response["violations"]] == []
    assert complaints == []
