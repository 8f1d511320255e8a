"""Checking a request's token, and what it allows. The API ignores session cookies."""

from typing import Any

from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from surveys.models.tokens import ApiToken


class TeamToken(TokenAuthentication):
    def authenticate_credentials(self, token: bytes) -> tuple[Any, ApiToken]:
        """Find the token, its maker and their present role, in one query."""
        tokens = ApiToken.objects.select_related("user", "membership__team")
        if not (found := tokens.filter(pk=hash_token(token.decode("latin-1"))).first()):
            raise AuthenticationFailed("This token is mistyped, was revoked, or its maker has left the team.")
        if found.fault:
            raise AuthenticationFailed(f"{found.fault} Make a new one in the admin.")
        return found.user, found


class TokenAllows(BasePermission):
    message = "This token is read-only. Make a read-write one in the admin."
    code = "read_only"

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.auth, ApiToken):
            raise NotAuthenticated("Send 'Authorization: Bearer TOKEN', with a token made in the admin.")
        # A method that the address lacks goes on to be refused as such.
        return request.auth.can_write or request.method in SAFE_METHODS or request.method not in view.allowed_methods
