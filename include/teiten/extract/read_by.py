"""Fingerprints of how a day is read, so that an edit of ours can be told from a change in the shop."""

from datetime import date
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from teiten.config.rule import SPELLING, FieldRule
from teiten.config.section import Section
from teiten.config.site import Site
from teiten.config.words import Words
from teiten.extract.reader import parser_version, within
from teiten.model import ITEM_RULES, PARSER, ReadBy, digest


def read_by(site: Site, day: date = date.max) -> ReadBy:
    """`since` and `until` within a rule are part of it: the days on both sides are read by the same site file."""
    variants = site.variants
    common: list[Any] = [
        site.rows,
        site.follow,
        site.currency,
        site.encoding,
        variants and (variants.rows or variants.pages, variants.from_),
    ]
    common += [site.words] * (site.words != Words()) + [site.timezone] * bool(site.feed)  # it says when a sale is on
    rules = {name: [site.fields.get(name), variants and variants.fields.get(name)] for name in site.item_fields}
    existing = [name for name, rule in site.item_fields.items() if (rule.since or date.min) <= day]
    required = sorted(name for name, rule in site.item_fields.items() if rule.required)
    return {name: _of_a_field(common, rules[name]) for name in existing} | {
        ITEM_RULES: _fingerprint(common, site.gone, required, keyed_by(site), *[site.empty] * bool(site.empty)),
        PARSER: parser_version(),
    }


def only_respelt(before: str | None, after: str | None) -> bool:
    """Whether two fingerprints are of rules that find the same, and differ in how they spell it."""
    return before != after and (before or "").partition(" ")[0] == (after or "").partition(" ")[0]


def _of_a_field(common: list[Any], rules: list[Any]) -> str:
    plain = {key: FieldRule.model_fields[key].default for key in SPELLING}
    unspelt = [rule and rule.model_copy(update=plain) for rule in rules]
    return _fingerprint(common, unspelt) + f" {_fingerprint(rules)}" * (unspelt != rules)


def crawled_by(site: Site) -> str:
    """What decides which pages are asked for. No replay can change that for a day."""
    return _fingerprint(site.links, site.start, site.sitemaps, site.pages + site.feed)


def keyed_by(site: Site) -> str:
    variants = [(name, site.variants.fields[name]) for name in site.variants.key] if site.variants else []
    return _fingerprint([(name, site.fields[name]) for name in site.key], variants)


def _fingerprint(*parts: Any) -> str:
    written = _written(parts)
    code = [_source_of(value) for key, value in within(written) if key == "python" and isinstance(value, str)]
    return digest(f"{parser_version()} {written} {code}")[:12]


def _written(part: Any) -> Any:
    if isinstance(part, Section):
        return part.model_dump(exclude_defaults=True, exclude={"required"})
    return list(map(_written, part)) if isinstance(part, list | tuple) else part


def _source_of(function: str) -> str:
    try:
        module = find_spec(function.rpartition(".")[0])
        return digest(Path(module.origin).read_bytes()) if module and module.origin else ""
    except (ImportError, OSError, ValueError):  # the rule then fails on every page, and says why
        return ""
