"""Help that names values by what they are, and not by their Python types."""

import re
from collections.abc import Iterable
from typing import Any

from typer.core import TyperCommand, TyperGroup


def _plain(name: str) -> str:
    if not (typed := re.fullmatch(r"(.*) <(.*)>", name)):
        return name
    if not typed[1].startswith("-"):
        return typed[1]
    return f"{typed[1]} {typed[2] if '|' in typed[2] else typed[1].rpartition('--')[2].upper()}"


class _PlainValues:
    def format_options(self, ctx: Any, formatter: Any) -> None:
        write = formatter.write_dl

        def write_plainly(rows: Iterable[tuple[str, str]]) -> None:
            write([(_plain(name), text) for name, text in rows])

        formatter.write_dl = write_plainly
        super().format_options(ctx, formatter)  # type: ignore[misc]


class Command(_PlainValues, TyperCommand):
    pass


class Group(_PlainValues, TyperGroup):
    pass
