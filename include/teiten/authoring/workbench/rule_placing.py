"""Writes a picked rule into the editor's text, and keeps the saved rules for the days that need them."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from teiten.authoring.preview.rule_edits import rule_at, with_source
from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.repair.field_trial import Chain, chain_of
from teiten.authoring.workbench.effects import EditEffects
from teiten.authoring.workbench.revision import Revision
from teiten.config.rule import Type
from teiten.config.site import Site
from teiten.errors import UsageError
from teiten.pipeline.deployment import Deployment

LINK_KEYS = ("links.items", "links.lists")
Path = tuple[str, ...]
_DAY = timedelta(1)


def text_with(revision: Revision, name: str, type: Type, rule: Written) -> str:
    """`type` is for a new field, which is optional: other items, and earlier days, may lack it."""
    site, source = revision.site, dict(rule)
    if not name:
        raise UsageError("Give the new field a name.")
    if name in LINK_KEYS:
        links = rule_at(site, _path(site, name))
        source |= {"address": None} if links and links.address else {}
    elif (old := site.item_fields.get(name)) is None or old.auto:  # `auto` implied these
        type = source.pop("type", old.type if old else type)
        source |= ({} if type == "text" else {"type": type}) | ({} if old and old.required else {"required": False})
    return _written(revision, _path(site, name), source)


def text_for_all_days(
    deployment: Deployment, revision: Revision, name: str, type: Type, rule: Written, day: date | None
) -> str:
    """A rule that changes the day's own values is a correction, whose days only a person can tell."""
    picked, path = revision.with_text(text_with(revision, name, type, rule)), _path(revision.site, name)
    if not (day and revision.saved_site and path in _paths(revision.saved_site)):
        return picked.text
    effects = EditEffects(deployment, picked, day)
    if any(one.name == name for one in effects.on(day).changed):
        return picked.text
    if any(one.name == name for one in effects.on(day).lost):  # the shop has both designs
        kept = [option for option in chain_of(rule_at(revision.saved_site, path)) if option != rule]
        picked = revision.with_text(text_with(revision, name, type, {"first_of": [rule, *kept]}))
        effects = EditEffects(deployment, picked, day)
    harmed = any(one.name == name for found in effects.sampled if found.day != day for one in found.effects)
    return text_limited(picked, *effects.limits(), only=path) if harmed else picked.text


def text_limited(revision: Revision, since: date | None, until: date | None, only: Path = ()) -> str:
    """The edited rules hold from `since` to `until`, and the saved ones on the other days."""
    if not (since or until):
        raise UsageError("Give the first day of the new rule, or its last day, or both.")
    if since and until and until < since:
        raise UsageError(f"The last day, {until}, is before the first, {since}.")
    for path, old, new in list(_edited_rules(revision)):
        if path == (only or path):
            chain = [one for option in new for one in ([option] if option in old else _within(option, since, until))]
            for option in (option for option in old if option not in new):
                chain += _within(option, None, since - _DAY) if since and since > date.min else []
                chain += _within(option, until + _DAY, None) if until and until < date.max else []
            rule = rule_at(revision.site, path)
            implied = {"type": rule.type, "required": rule.required} if rule.auto else {}
            revision = revision.with_text(_written(revision, path, {"first_of": chain} | implied))
    return revision.text


def has_undated_edits(revision: Revision) -> bool:
    new_options = (one for _, old, new in _edited_rules(revision) for one in new if one not in old)
    return any(one.keys().isdisjoint(("since", "until")) for one in new_options)


def _edited_rules(revision: Revision) -> Iterator[tuple[Path, Chain, Chain]]:
    """Those that look in another place than the saved ones do, with the options of each."""
    saved, site = revision.saved_site, revision.site
    for path in (path for path in _paths(saved) if path in _paths(site)) if saved else ():
        if saved and (old := chain_of(rule_at(saved, path))) != (new := chain_of(rule_at(site, path))):
            yield path, old, new


def _within(option: Written, since: date | None, until: date | None) -> Chain:
    first = max(filter(None, (since, option.get("since"))), default=None)
    last = min(filter(None, (until, option.get("until"))), default=None)
    dated = option | {key: day for key, day in (("since", first), ("until", last)) if day}
    return [] if first and last and last < first else [dated]


def _path(site: Site, name: str) -> Path:
    if name in LINK_KEYS:
        return tuple(name.split("."))
    return ("variants", "fields", name) if site.variants and name in site.variants.fields else ("fields", name)


def _paths(site: Site) -> list[Path]:
    others: list[Path] = [("links", "items"), ("links", "lists"), ("rows",), ("gone",)]
    others += [("variants", "rows")] * bool(site.variants)
    return [*(_path(site, name) for name in site.item_fields), *(path for path in others if rule_at(site, path))]


def _written(revision: Revision, path: Path, source: dict[str, Any]) -> str:
    return with_source(revision.text, revision.file, revision.edited.source(revision.name), path, source)
