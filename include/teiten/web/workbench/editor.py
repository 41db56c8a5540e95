"""What the editors of an old site and of a new one share: judging a text, and saving it."""

import re
from dataclasses import dataclass, field

from teiten.config.editing import save
from teiten.crawl.reach import Reach
from teiten.errors import TeitenError, UsageError
from teiten.jobs.workbench.revision import Revision
from teiten.jobs.workbench.saving import sole_writer, why_read_only
from teiten.web.visit import Visit


@dataclass(frozen=True)
class Refusal:
    status: int
    reasons: list[str]


@dataclass
class Review:
    mistakes: list[tuple[str, str]] = field(default_factory=list)  # the line in this file, if any, and the message
    refusals: list[str] = field(default_factory=list)


def review_of(revision: Revision) -> Review:
    try:
        revision.runnable()
    except UsageError as error:
        return Review([_mistake(revision.file.name, line) for line in str(error).splitlines()])
    return Review(refusals=revision.plain_refusals())


def _mistake(file: str, message: str) -> tuple[str, str]:
    placed = re.fullmatch(rf"{re.escape(file)}:(\d+): (.*)", message)
    return (placed[1], placed[2]) if placed else ("", message)


def why_unwritable(visit: Visit, revision: Revision) -> str:
    return revision.unreadable or why_read_only(visit.deployment.settings, [revision.file])


def try_to_save(visit: Visit, revision: Revision, *, new: bool = False) -> Refusal | None:
    settings = visit.deployment.settings
    if why := why_unwritable(visit, revision):
        return Refusal(403, [why])
    try:
        if reasons := revision.refusals(Reach(settings.allow_private)):
            return Refusal(403, reasons)
    except UsageError as error:
        return Refusal(400, str(error).splitlines())
    try:
        with sole_writer(settings.sites):
            if new and revision.file.exists():
                return Refusal(409, [f"{revision.file.name} has just been made by someone else."])
            save([revision.edit])
    except TeitenError as error:
        return Refusal(409, [str(error)])
    return None
