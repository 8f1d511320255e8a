"""Pages that cost the same wherever they lie in a list, and that neither skip nor repeat when rows are added."""

import re
from typing import Any

from rest_framework.pagination import CursorPagination

from surveys.api import limits
from surveys.api.refusals import Invalid


class OldestFirst(CursorPagination):
    ordering = "id"
    page_size, max_page_size, page_size_query_param = limits.PAGE_SIZE, limits.LARGEST_PAGE, "page_size"
    invalid_cursor_message = "This cursor is not one that the API gave. Follow `next` as it is."

    def decode_cursor(self, request: Any) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not re.fullmatch(r"[0-9]{1,18}", str(cursor.position)):
            raise Invalid({"cursor": self.invalid_cursor_message})
        return cursor


class NewestFirst(OldestFirst):
    ordering = "-id"
