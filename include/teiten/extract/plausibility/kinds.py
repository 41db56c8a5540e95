"""Judges a field within each kind of item, since one template can lose it while the others keep it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from teiten.config.monitoring import ValuesLimits
from teiten.extract.plausibility.fields import Finding
from teiten.extract.plausibility.item_changes import Earlier, Sample, SampledItem
from teiten.extract.shapes import shown

NEARLY_ALL = 0.9
FEWEST = 3


def lost_within_a_kind(
    name: str, before: Sample, after: Sample, earlier: Earlier, limits: ValuesLimits
) -> Finding | None:
    found = _losses(name, before, after, limits)
    if not found or any(found.keys() & _losses(name, *days, limits).keys() for days in earlier()):
        return None
    kind = max(found, key=lambda one: len(found[one]))
    url, value = found[kind][0]
    evidence = (
        f"{name} is gone from {len(found[kind]):,} {kind}, nearly all that had it, with no change of price or stock"
    )
    return Finding(name, f"{name} went empty", f'{evidence}; for example {url} had "{shown(value)}".', url)


def _losses(name: str, before: Sample, after: Sample, limits: ValuesLimits) -> dict[str, list[tuple[str, object]]]:
    """By kind. A list price is on few items by nature; any other field has to have been usual for its kind."""
    both = [(before[key].fields, one) for key, one in after.items() if key in before]
    if not any(old.get(name) is not None and one.fields.get(name) is None for old, one in both):
        return {}
    kinds = defaultdict(list)
    for old, one in both:
        for kind in _kinds_of(one, name):
            kinds[kind].append((old, one))
    found = {}
    for kind, pairs in kinds.items():
        had = [(old, one) for old, one in pairs if old.get(name) is not None]
        steady = [
            pair
            for pair in had
            if all(pair[0].get(n) == pair[1].fields.get(n) for n in ("price", "in_stock") if n != name)
        ]
        lost = [(one.url, old[name]) for old, one in steady if one.fields.get(name) is None]
        sparse = name == "list_price"
        enough = len(lost) >= (min(FEWEST, limits.at_least) if sparse else limits.at_least)
        usual = sparse or len(had) >= limits.changed * len(pairs)
        if enough and usual and len(lost) >= max(NEARLY_ALL * len(steady), len(had) / 2):
            found[kind] = lost
    return found


def _kinds_of(item: SampledItem, name: str) -> Iterator[str]:
    yield "variants" if item.is_variant else "products without variants"
    if folder := re.match(r"https?://[^/]+(/[^/?\d]+/)", item.url):
        yield f"items under {folder[1]}"
    if isinstance(category := item.fields.get("category"), str) and name != "list_price":
        yield f'items of "{shown(category)}"'
