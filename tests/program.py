"""A program that calls the API with a token."""

import json
import uuid

from django.test import Client

from surveys.api import tokens
from surveys.models import Role
from tests.factories import make_member

XEQ = {f"xeq_{number}": int(point) for number, point in enumerate("445344354434524434", 1)}


class Program:
    def __init__(self, team, *, can_write=True, maker=None, **token):
        self.maker = maker or make_member(team, Role.RESEARCHER)
        self.name = f"program {uuid.uuid4().hex[:6]}"
        self.secret = tokens.issue(team, self.maker, self.name, can_write=can_write, **token)
        self.client = Client(headers={"Authorization": f"Bearer {self.secret}"})

    def get(self, address, **query):
        return self.client.get(_full(address), query or None)

    def send(self, method, address, body=None, key=None, content_type="application/json"):
        text = body if isinstance(body, str | bytes) else "" if body is None else json.dumps(body)
        headers = {"Idempotency-Key": key} if key else {}
        return self.client.generic(method, _full(address), text, content_type, headers=headers)

    def post(self, address, body=None, **more):
        return self.send("POST", address, body, **more)

    def upload(self, study, file, **fields):
        return self.client.post(_full(f"studies/{study.slug}/imports/"), {"file": file, **fields})

    def submit(self, study, key=None, **changes):
        body = {"consent": True, "condition": "Praised", "answers": XEQ} | changes
        given = {name: value for name, value in body.items() if value is not None}
        return self.post(f"studies/{study.slug}/responses/", given, key=key or uuid.uuid4().hex)


def _full(address):
    return address if address.startswith(("http", "/")) else f"/api/v1/{address}"


def refusal(answer):
    """The status and code of an error, which must have the API's one form."""
    assert answer["Content-Type"] == "application/json"
    assert list(answer.json()) == ["error"]
    error = answer.json()["error"]
    assert list(error) == ["code", "message", "fields"]
    assert error["message"]
    return answer.status_code, error["code"]


def faults(answer):
    assert refusal(answer) == (400, "invalid")
    return answer.json()["error"]["fields"]


def content(answer):
    return answer.getvalue()
