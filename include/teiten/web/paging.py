"""Which part of a long table is shown."""

from typing import Annotated

from fastapi import Query

ROWS = 50
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


def window_of(page: int) -> slice:
    return slice((page - 1) * ROWS, page * ROWS)
