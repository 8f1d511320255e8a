"""The password that the first account is given. It is printed, so a log may keep it.

Its form gives it away when it is typed, so nothing is stored about it, and one from an earlier version is known too.
"""

import re
import secrets
from typing import Any

from django.http import HttpRequest

_SESSION_KEY = "first_password"


def generate() -> str:
    return secrets.token_hex(10)


def looks_generated(user: Any, password: str) -> bool:
    return bool(user and user.is_superuser and re.fullmatch("[0-9a-f]{20}", password))


def note_sign_in(request: HttpRequest, user: Any, password: str) -> None:
    if looks_generated(user, password):
        request.session[_SESSION_KEY] = user.get_session_auth_hash()


def is_in_use(request: Any) -> bool:
    """Whether this visitor signed in with it, and has not changed it since."""
    noted = request.session.get(_SESSION_KEY)
    return bool(noted and request.user.is_authenticated and noted == request.user.get_session_auth_hash())
