"""Participants who keep coming, persevere through errors, and remember what they were told is stored."""

import asyncio
import random
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from threading import Thread
from zoneinfo import ZoneInfo

from benchmarks.rig.browser import FAILURES, Browser, Page

MOST_JOURNEYS = 5000
MOST_TRIES = 200
PAUSE_SECONDS = 0.3

_CODE = re.compile(r'class="card code[^"]*">[^<]*<strong>(\w+)<')
_ZONES = ["Europe/London", "Asia/Dhaka", "Pacific/Fiji", "America/Chicago"]


@dataclass(frozen=True)
class Person:
    key: str
    code: str
    answers: dict[str, int]
    email: str


class Crowd:
    def __init__(self, ports: list[int], entrance: str, size: int) -> None:
        self.ports, self.entrance, self.size = ports, entrance, size
        self.people: list[Person] = []
        self.counts: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self._numbers, self._leaving = iter(range(MOST_JOURNEYS)), False
        self._thread = Thread(target=lambda: asyncio.run(self._arrive()), daemon=True)
        # Invitations go out in the participant's daytime.
        self._zone = next(zone for zone in _ZONES if 10 <= datetime.now(UTC).astimezone(ZoneInfo(zone)).hour < 18)

    def __enter__(self) -> "Crowd":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving = True
        self._thread.join()

    async def _arrive(self) -> None:
        await asyncio.gather(*(self._one_after_another() for _ in range(self.size)))

    async def _one_after_another(self) -> None:
        while not self._leaving and (number := next(self._numbers, None)) is not None:
            browser = Browser(self.ports[number % len(self.ports)], [])
            try:
                self.people.append(await self._journey(browser, number))
                self.counts["finished"] += 1
            except ValueError as error:
                self.errors[str(error)] += 1
            browser.close()

    async def _journey(self, browser: Browser, number: int) -> Person:
        chance, email = random.Random(number), f"person{number}@example.org"
        page = await self._insist(browser, self.entrance, None)
        for _ in ("consent", "stimulus", "questionnaire"):
            await asyncio.sleep(PAUSE_SECONDS * chance.random())
            action, fields = page.filled_in(chance)
            page = await self._insist(browser, action, fields)
        if not (code := _CODE.search(page.html)):
            raise ValueError("a receipt with no code")
        await self._insist(browser, page.path + "contact/", {"email": email, "time_zone": self._zone})
        answers = {name: int(value) for name, value in fields.items() if name.startswith("xeq_")}
        return Person(page.path.split("/")[2][:22], code[1], answers, email)

    async def _insist(self, browser: Browser, path: str, fields: dict[str, str] | None) -> Page:
        for _ in range(MOST_TRIES):
            try:
                page = await browser.visit(path, fields)
            except FAILURES:
                self.counts["lost connections"] += 1
                browser.close()
                browser.port = random.choice(self.ports)
            else:
                if page.status == 200:
                    return page
                if page.status != 503:
                    raise ValueError(f"status {page.status}")
                # From here on, only what the retry page itself holds is sent.
                self.counts["retry pages"] += 1
                path, fields = page.filled_in(random.Random()) if "<form" in page.html else (page.path, None)
            await asyncio.sleep(PAUSE_SECONDS)
        raise ValueError("gave up")
