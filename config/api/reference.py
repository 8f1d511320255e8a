"""What the API says about itself."""

from functools import cache
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response as Answer
from rest_framework.views import APIView

from surveys.api.views.base import TeamView


class TokenScheme(OpenApiAuthenticationExtension):
    target_class, name = "config.api.tokens.TeamToken", "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class TokenSerializer(serializers.Serializer):
    team = serializers.CharField(source="membership.team.name")
    name = serializers.CharField()
    can_write = serializers.BooleanField()
    expires_at = serializers.DateTimeField(source="expiry", allow_null=True)


class Root(TeamView):
    @extend_schema(operation_id="read_token", summary="Check a token", tags=["Token"], responses=TokenSerializer)
    def get(self, request: Request) -> Answer:
        return Answer(TokenSerializer(request.auth).data)


class Public(APIView):
    authentication_classes = permission_classes = throttle_classes = ()
    schema = None


class Schema(Public):
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(_schema(), "application/json")


@cache
def _schema() -> bytes:
    return OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True), renderer_context={})


class Docs(Public):
    def get(self, request: Request) -> HttpResponse:
        page = render(request, "api/docs.html")
        page["Content-Security-Policy"] = (
            "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
            "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
        )
        return page


class Nowhere(Public):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise NotFound("There is no such address. All but a file's end in a slash, and /api/v1/docs/ lists them.")
