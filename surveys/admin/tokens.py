"""The API tokens of a user's teams."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponseBase
from django.shortcuts import redirect

from surveys.admin.pages import show_page, site_page
from surveys.admin.teams import TeamChoice
from surveys.api import tokens
from surveys.models import Role
from surveys.models.tokens import ApiToken
from surveys.refusal import Refusal


class TokenForm(TeamChoice):
    name = forms.CharField(max_length=100, help_text="What will use it. The log names the token by this.")
    access = forms.ChoiceField(choices=[("read", "Read-only"), ("write", "Read-write")])
    days = forms.TypedChoiceField(
        label="Works for",
        choices=[("", "Until revoked"), (30, "30 days"), (90, "90 days"), (365, "A year")],
        coerce=int,
        empty_value=None,
        required=False,
    )


@site_page(
    "api_tokens",
    "api-tokens/",
    sidebar=(85, "key", "API tokens"),
    in_use=lambda user: ApiToken.within_reach(user, Role.RESEARCHER).exists(),
)
def api_tokens(request: Any) -> HttpResponseBase:
    user, secret = request.user, ""
    visible = ApiToken.within_reach(user, Role.RESEARCHER).select_related("user", "membership__team")
    revocable = visible.filter(Q(user=user) | Q(pk__in=ApiToken.within_reach(user, Role.OWNER)))
    if "revoke" in request.POST:
        if not (token := next((each for each in revocable if each.token_key == request.POST["revoke"]), None)):
            raise Refusal("That token is gone already, or only its maker or an owner can revoke it.")
        tokens.revoke(token, user)
        messages.success(request, f"The token '{token}' no longer works.")
        return redirect(request.path)
    form = TokenForm(user, request.POST or None)
    if form.is_valid():
        # Shown in this very answer: a redirect would have to keep the secret in the session.
        asked, form = form.cleaned_data, TokenForm(user)
        can_write = asked["access"] == "write"
        secret = tokens.issue(asked["team"], user, asked["name"], can_write=can_write, days=asked["days"])
    context = {"tokens": visible.order_by("-created"), "revocable": set(revocable), "address": settings.CLARIMETER_URL}
    return show_page(request, "admin/api/tokens.html", title="API tokens", form=form, secret=secret, **context)
