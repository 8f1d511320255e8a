"""Keeping passwords from those who read the network or the log."""

from ipaddress import ip_address

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.http.request import split_domain_port
from django.shortcuts import redirect
from django.urls import reverse

from config.middleware import Handler, refuse
from surveys.accounts import first_password

_PRIVATE_NAMES = (".localhost", ".local", ".lan", ".internal", ".home.arpa")


def guard(rest: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith("/accounts/") and _is_exposed(request):
            advice = (
                "Others could read your password on its way. The operator can set up HTTPS and give that address in "
                "CLARIMETER_URL or, on a network that they trust, set CLARIMETER_HTTP_SIGN_IN=1."
            )
            return refuse(request, 403, "https_required", "Signing in here needs HTTPS", advice)
        if settings.HOSTED and first_password.is_in_use(request):
            change = reverse("account_change_password")
            if request.path_info not in (change, reverse("account_logout"), reverse("admin:logout")):
                return redirect(change)
            if request.method == "GET":
                messages.warning(request, "Choose your own password to go on. The first one is in the server's log.")
        return rest(request)

    return middleware


def _is_exposed(request: HttpRequest) -> bool:
    """Whether the request crossed the internet as plain HTTP, going by either of its ends."""
    if request.is_secure() or settings.HTTP_SIGN_IN:
        return False
    host = split_domain_port(request.get_host())[0].strip("[]")
    return _is_public(host) or _is_public(get_adapter().get_client_ip(request))


def _is_public(host: str) -> bool:
    try:
        return ip_address(host).is_global
    except ValueError:
        return "." in host and not host.endswith(_PRIVATE_NAMES)
