"""What every view is built on. A study is reached through the token's team, and all else through the study."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.response import Response as Answer

from surveys.api.refusals import Invalid
from surveys.models import Study, Team


class Strict(serializers.Serializer):
    """A misspelt field is refused. Ignored, it would lose an answer or widen a filter."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            advice = f"Choose from {', '.join(self.fields)}." if self.fields else "Leave it out."
            raise serializers.ValidationError(dict.fromkeys(unknown, f"This is not known here. {advice}"))
        return super().to_internal_value(data)

    @classmethod
    def read(cls, data: Any) -> dict[str, Any]:
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class TeamView(GenericAPIView):
    request: Any
    costly: tuple[str, ...] = ()
    """The methods that draw or take a file."""
    filters: type[Strict] = Strict
    """What the query string of a GET may hold. No other method takes one."""
    takes_body = False

    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        """Whatever a view would not read is refused here, before the view can act without it."""
        super().initial(request, *args, **kwargs)
        if request.method not in self.allowed_methods:
            return
        given, reads = request.query_params, request.method in SAFE_METHODS
        if repeated := [name for name, values in given.lists() if len(values) > 1]:
            raise Invalid(dict.fromkeys(repeated, "Give this once."))
        asked = {name: value for name, value in given.items() if name not in ("cursor", "page_size")}
        self.query = (self.filters if reads else Strict).read(asked)
        if not (reads or self.takes_body) and request.data:
            raise Invalid({"body": "This request takes none. Leave it out."})

    @property
    def team(self) -> Team:
        return self.request.auth.membership.team

    @property
    def actor(self) -> Any:
        return self.request.auth.actor

    @cached_property
    def study(self) -> Study:
        return get_object_or_404(self.team.studies, slug=self.kwargs["slug"])

    def page_of(self, rows: Any) -> Answer:
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)

    def address(self, name: str, *parts: Any) -> str:
        return self.request.build_absolute_uri(reverse(f"api:{name}", args=parts))

    def finalize_response(self, request: Any, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)
