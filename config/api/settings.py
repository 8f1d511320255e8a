"""Settings for the REST API."""

from typing import Any

from surveys.api import limits

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["config.api.tokens.TeamToken"],
    "DEFAULT_PERMISSION_CLASSES": ["config.api.tokens.TokenAllows"],
    "DEFAULT_THROTTLE_CLASSES": ["config.api.rates.TokenRate"],
    "DEFAULT_PARSER_CLASSES": ["surveys.api.bodies.Json"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "surveys.api.bodies.AnyAccept",
    "DEFAULT_PAGINATION_CLASS": "surveys.api.paging.OldestFirst",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "config.api.errors.response_for",
}
REST_KNOX: dict[str, Any] = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_PREFIX": "clm_"}

_INTRODUCTION = f"""\
Make a token under **API tokens** in the admin, and send it as `Authorization: Bearer TOKEN`. It reaches one team's
studies. A read-only token can use every GET.

Every error has the form `{{"error": {{"code": …, "message": …, "fields": {{…}}}}}}`. A list comes in pages of
{limits.PAGE_SIZE}, or up to {limits.LARGEST_PAGE:,} with `page_size`: follow `next` until it is null.

A token may make {limits.REQUESTS_A_MINUTE:,} requests a minute. A download or an upload counts as {limits.FILE_COST}.
A body may have {limits.BODY_BYTES // 1_000_000} MB and {limits.BODY_VALUES:,} values, nested {limits.BODY_DEPTH} deep.
"""
SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Clarimeter API",
    "DESCRIPTION": _INTRODUCTION,
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SORT_OPERATIONS": False,
    "POSTPROCESSING_HOOKS": ["config.api.errors.describe"],
}
