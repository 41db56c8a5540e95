"""What the editors of an old site and of a new one share: judging a text, and saving it."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from fastapi import HTTPException

from teiten.authoring.workbench.revision import Revision
from teiten.config.editing import save, why_read_only, write_lock
from teiten.errors import TeitenError, UsageError
from teiten.net.address_policy import AddressPolicy
from teiten.text import count
from teiten.web.context import RequestContext, User

THROUGH_GIT = "Copy the diff to make the change through git."


@dataclass
class Review:
    """What is wrong with a text in the editor."""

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


def why_unwritable(context: RequestContext, revision: Revision) -> str:
    return revision.unreadable or why_read_only(context.deployment.settings, [revision.file])


def save_revision(context: RequestContext, revision: Revision, *, new: bool = False) -> None:
    settings = context.deployment.settings
    if why := why_unwritable(context, revision):
        raise not_saved(403, why, THROUGH_GIT)
    try:
        revision = revision.guarded()
        if reasons := revision.refusals(AddressPolicy(settings.allow_private)):
            raise not_saved(403, *reasons, THROUGH_GIT)
    except UsageError as error:
        raise not_saved(400, str(error)) from None
    try:
        with write_lock(settings.sites):
            if new and revision.file.exists():
                raise not_saved(409, f"{revision.file.name} has just been made by someone else.")
            save([revision.edit])
    except TeitenError as error:
        raise not_saved(409, str(error)) from None


def not_saved(status: int, *reasons: str) -> HTTPException:
    return HTTPException(status, "\n".join(["Not saved.", *reasons]))


def why_forbidden(user: User, site: str, users: Collection[str]) -> str:
    """Empty if they may change the site and all the `users` of its files. Those are not named: some may be hidden."""
    barred = {site, *users} - user.changeable({site, *users})
    if site in barred:
        return f"You may look at {site}, and not change it."
    return f"This would also change {count(len(barred), 'other site')} that you may not change." if barred else ""
