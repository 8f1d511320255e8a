"""A user's teams, and one team's members and invitations."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from surveys.accounts import teams
from surveys.admin.pages import show_page, site_page, valid_values
from surveys.jobs import mail
from surveys.models import AuditEntry, Membership, Role, Team, TeamInvite
from surveys.models.tokens import ApiToken
from surveys.refusal import Refusal
from surveys.sentences import counted, listed
from surveys.studies import library


def _working_teams(user: Any) -> QuerySet[Team]:
    if not (own := Team.within_reach(user, Role.RESEARCHER)):
        raise Refusal("That needs a team in which you are a researcher or an owner. You can create one under Teams.")
    return own


class TeamChoice(forms.Form):
    """Asks which of the user's teams something is made in, unless they have only one."""

    team = forms.ModelChoiceField(
        Team.objects.none(),
        empty_label="Choose a team",
        error_messages={"invalid_choice": "Your role in that team no longer allows this."},
    )

    def __init__(self, user: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["team"]
        field.queryset = own = _working_teams(user)
        if len(own) == 1:
            field.widget, field.initial = forms.HiddenInput(), own[0].pk


def working_team(request: HttpRequest) -> Team | None:
    """For a form whose choices depend on the team: the one named in the address, or the user's only one."""
    own = [team for team in _working_teams(request.user) if request.GET.get("team") in (None, str(team.pk))]
    return own[0] if len(own) == 1 else None


def ask_for_team(request: HttpRequest, title: str) -> HttpResponseBase:
    return show_page(request, "admin/teams/choose.html", title=title, teams=_working_teams(request.user))


class NameForm(forms.Form):
    name = forms.CharField(label="Team name", max_length=100)


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda value: Role(int(value)), initial=Role.RESEARCHER)


class InvitationForm(RoleForm):
    email = forms.EmailField(label="Mail address (optional)", max_length=254, required=False)
    field_order = ["email", "role"]


@site_page("teams", "teams/", sidebar=(80, "group", "Teams"))
def own_teams(request: Any) -> HttpResponseBase:
    form = NameForm(request.POST or None)
    if form.is_valid():
        return redirect("admin:team", teams.create(form.cleaned_data["name"], [request.user], request.user).pk)
    memberships = request.user.memberships.select_related("team").order_by("team__name")
    return show_page(request, "admin/teams/list.html", title="Teams", form=form, memberships=memberships)


@site_page("team", "teams/<int:team_id>/")
def team_page(request: Any, team_id: int) -> HttpResponseBase:
    own = get_object_or_404(request.user.memberships, team_id=team_id)
    team, action = own.team, request.POST.get("action")
    if action == "leave":
        teams.remove(own, request.user)
        messages.success(request, f"You have left {team}.")
        return redirect("admin:teams")
    if request.method == "POST" and own.role != Role.OWNER:
        raise Http404
    inviting = InvitationForm(request.POST if action == "invite" else None)
    if request.method == "POST" and (action != "invite" or inviting.is_valid()):
        messages.success(request, _manage(request, team, action))
        return redirect(request.path)
    context = {"team": team, "own": own, "members": team.memberships.select_related("user").order_by("-role", "pk")}
    if own.role == Role.OWNER:
        context |= {
            "is_owner": True,
            "inviting": inviting,
            "roles": Role.choices,
            "invitations": TeamInvite.pending().filter(team=team),
            "mail_obstacle": mail.obstacle(),
            "log": AuditEntry.objects.filter(team=team, study=None)[:50],
        }
    return show_page(request, "admin/teams/team.html", title=team.name, **context)


@site_page("delete_team", "teams/<int:team_id>/delete/")
def delete_team(request: HttpRequest, team_id: int) -> HttpResponseBase:
    team = get_object_or_404(Team.within_reach(request.user, Role.OWNER), pk=team_id)
    held = {
        "member": team.memberships.count(),
        "instrument": len(library.newest_of(team.instruments.all())),
        "system": team.systems.count(),
        "search collection": team.collections.count(),
        "saved import mapping": team.mappings.count(),
        "API token": ApiToken.objects.filter(membership__team=team).count(),
    }
    taken = listed([counted(amount, noun) for noun, amount in held.items() if amount])
    if request.method == "POST":
        if request.POST.get("taken") != taken:
            raise Refusal("Nothing was deleted, because the team has changed since you opened the page.")
        teams.delete(team)
        messages.success(request, f"“{team}” is deleted.")
        return redirect("admin:teams")
    return show_page(request, "admin/teams/delete.html", title=f"Delete “{team}”", team=team, taken=taken)


def _posted(request: HttpRequest, form_class: type[forms.Form]) -> dict[str, Any]:
    return valid_values(form_class(request.POST))


def _chosen(request: HttpRequest, rows: Any) -> Any:
    if not (row := next((row for row in rows if str(row.pk) == request.POST.get("id")), None)):
        raise Refusal("That has just been changed by someone else. This is how the team stands now.")
    return row


def _manage(request: Any, team: Team, action: str) -> str:
    members = Membership.objects.filter(team=team)
    match action:
        case "invite":
            teams.invite(team, actor=request.user, **_posted(request, InvitationForm))
            return "The invitation is ready. Its link is below."
        case "revoke":
            teams.revoke(_chosen(request, TeamInvite.pending().filter(team=team)), request.user)
            return "The invitation is withdrawn."
        case "role":
            teams.set_role(_chosen(request, members), _posted(request, RoleForm)["role"], request.user)
            return "The role is changed."
        case "remove":
            teams.remove(_chosen(request, members.exclude(user_id=request.user.pk)), request.user)
            return "They are no longer in the team."
        case "rename":
            teams.rename(team, _posted(request, NameForm)["name"], request.user)
            return "The team is renamed."
    raise Http404
