"""A participant's journey in the system's Firefox. Playwright needs a build of its own, so this speaks Marionette."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest

from surveys.models import Response, Status
from tests.factories import make_study

# Any free port. Without DNS, Firefox finds localhost and nothing else.
PREFERENCES = 'user_pref("marionette.port", 0);\nuser_pref("network.dns.disabled", true);\n'


class Firefox:
    """Each message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self._read()
        self.do("NewSession", timeouts={"implicit": 60_000})

    def _read(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def do(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result.get("value")

    def on(self, selector, command, **parameters):
        """Waits for the element."""
        (element,) = self.do("FindElement", using="css selector", value=selector).values()
        return self.do(command, id=element, **parameters)

    def click(self, selector):
        self.on(selector, "ElementClick")


@pytest.fixture
def firefox(tmp_path):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on the PATH")
    (tmp_path / "user.js").write_text(PREFERENCES)
    with ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen([path, "--headless", "--marionette", "--profile", tmp_path]))
        stack.callback(process.terminate)
        port = tmp_path / "MarionetteActivePort"
        for _ in range(1200):
            if process.poll() is not None or (port.exists() and port.read_text()):
                break
            time.sleep(0.1)
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120))
        yield Firefox(stack.enter_context(connection.makefile("rwb")))


def test_a_participant_answers_a_study(live_server, firefox):
    questions = [{"id": "remarks", "text": "Anything else?", "kind": "text"}]
    study = make_study(questionnaires=[{"instrument": "xeq", "questions": questions}])
    answers = {f"xeq_{number}": 1 + number % 5 for number in range(1, 19)}
    *labels, last = (f"label:has([name={name}][value='{value}'])" for name, value in answers.items())

    firefox.do("Navigate", url=f"{live_server.url}/s/{study.slug}/")
    firefox.click("button[name=consent][value=yes]")
    firefox.click("form:not(:has([name=consent])) button")
    for label in labels:
        firefox.click(label)
    firefox.on("[name=remarks]", "ElementSendKeys", text="Schön, 很好")
    firefox.click("form button")
    assert firefox.on(".alert", "IsElementDisplayed")  # One item is unanswered. The other answers must be kept.
    firefox.click(last)
    firefox.click("form button")

    response = Response.objects.get(code=firefox.on(".code strong", "GetElementText"))
    assert (response.status, response.answers) == (Status.COMPLETE, answers | {"remarks": "Schön, 很好"})
