"""The page on which an owner gives the team's participant pages a logo and a colour."""

import re

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from surveys.accounts import brands
from surveys.admin.pages import show_page, site_page
from surveys.colours import shades_of
from surveys.models import Brand, Role, Team
from surveys.refusal import Refusal


class BrandForm(forms.Form):
    colour = forms.CharField(required=False, help_text="A hex code such as #6b3fa0. Empty for Clarimeter's blue.")
    logo = forms.FileField(
        required=False,
        help_text="PNG, JPEG, GIF or WebP. It is shown small, on white.",
        widget=forms.FileInput({"accept": "image/png,image/jpeg,image/gif,image/webp"}),
    )
    remove_logo = forms.BooleanField(label="Show no logo", required=False)

    def clean_colour(self) -> str:
        digits = self.cleaned_data["colour"].removeprefix("#").lower()
        if not re.fullmatch(r"([0-9a-f]{3}){0,2}", digits):
            raise forms.ValidationError("Give the colour as a hex code, such as #6b3fa0.")
        return digits and "#" + ("".join(digit * 2 for digit in digits) if len(digits) == 3 else digits)

    def clean_logo(self) -> bytes | None:
        try:
            return brands.vetted_logo(upload) if (upload := self.cleaned_data["logo"]) else None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


@site_page("brand", "teams/<int:team_id>/look/")
def brand_page(request: HttpRequest, team_id: int) -> HttpResponseBase:
    team = get_object_or_404(Team.within_reach(request.user, Role.OWNER), pk=team_id)
    brand = Brand.objects.filter(team=team).defer("logo").first() or Brand(team=team)
    form = BrandForm(request.POST or None, request.FILES or None, initial={"colour": brand.colour})
    if not brand.logo_digest:
        del form.fields["remove_logo"]
    if form.is_valid():
        logo = form.cleaned_data["logo"] or (b"" if form.cleaned_data.get("remove_logo") else None)
        brands.change(team, request.user, form.cleaned_data["colour"], logo)
        messages.success(request, "Saved. Every study of the team now looks like this.")
        return redirect(request.path)
    shades = shades_of(brand.colour) if brand.colour else None
    return show_page(
        request, "admin/teams/brand.html", title=f"Logo and colour of {team}", form=form, brand=brand, shades=shades
    )
