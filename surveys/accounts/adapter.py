"""Where signing in departs from allauth's defaults."""

import logging
from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, PermissionDenied, ValidationError
from django.http import HttpRequest

from surveys.accounts import first_password

logger = logging.getLogger(__name__)


class Adapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def authenticate(self, request: HttpRequest, **credentials: Any) -> Any:
        user = super().authenticate(request, **credentials)
        first_password.note_sign_in(request, user, credentials.get("password", ""))
        return user

    def clean_password(self, password: str, user: Any = None) -> str:
        if first_password.looks_generated(user, password):
            raise ValidationError("That looks like the first password. Choose one of your own.")
        return super().clean_password(password, user)

    def get_client_ip(self, request: HttpRequest) -> str:
        """The visitor's address or, if the proxy's header is odd, the proxy's, so that nobody is turned away."""
        try:
            return super().get_client_ip(request)
        except (PermissionDenied, ImproperlyConfigured):
            return request.META.get("REMOTE_ADDR", "")

    def clean_username(self, username: str, shallow: bool = False) -> str:
        """Refuse a name that could pass for someone's address, since one sign-in field takes either."""
        if "@" in username:
            raise ValidationError("A user name cannot contain @. You can sign in with your address too.")
        return super().clean_username(username, shallow)

    def get_reset_password_from_key_url(self, key: str) -> str:
        """The reset link, on the public address. The request's own host and scheme may be a proxy's."""
        return settings.CLARIMETER_URL + urlsplit(super().get_reset_password_from_key_url(key)).path

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            # An error page would tell a stranger that this address has an account.
            logger.error("A password reset could not be mailed: %s", error)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        if message_template not in ("account/messages/logged_in.txt", "account/messages/logged_out.txt"):
            super().add_message(request, level, message_template, *args, **kwargs)
