"""Goes through a site's rules, and says of each broken one what would mend it and on what evidence."""

from collections import Counter
from collections.abc import Callable, Iterator

from teiten.authoring.preview.rule_edits import rule_at
from teiten.authoring.repair.broken_rule import THIN, BrokenRule, with_chain
from teiten.authoring.repair.places import Places
from teiten.authoring.repair.sampling import RepairSample
from teiten.authoring.repair.structure_findings import of_cursor, of_follow, of_gone, of_links, of_rows
from teiten.authoring.suggest.candidates import sturdiness
from teiten.authoring.suggest.repair.expected import FEW, lower_price
from teiten.authoring.suggest.repair.field_trial import FieldTrial, chain_of
from teiten.authoring.suggest.repair.fields import GradedValue, MendedField, against_the_witness, mend_field
from teiten.authoring.suggest.repair.search import NoRepairError
from teiten.config.site import Site
from teiten.extract.hints import Hints
from teiten.extract.reader import ItemReader
from teiten.extract.shapes import shown
from teiten.keys import product_key
from teiten.text import count

EXAMPLES = 2
Mender = Callable[[Places, tuple[str, ...]], BrokenRule | None]


def findings(sample: RepairSample, *, dated: bool = False) -> list[BrokenRule]:
    """Each rule is tried with those before it mended. With `dated`, a new rule always gets `since`."""
    places, found = Places(sample, sample.site, dated), dict[tuple[str, ...], BrokenRule]()
    for again in (False, True):  # a field looks broken on the pages of ended items until `gone` is mended
        for path, mend in _in_order(sample.site):
            if again and not (path in found and not found[path].chain and ("gone",) in found):
                continue
            try:
                finding = mend(places, path)
            except NoRepairError as why:
                finding = BrokenRule(path, str(why))
            found.pop(path, None)
            if finding:
                found[path] = finding
                if finding.chain:
                    places = Places(sample, with_chain(places.site, path, finding.chain), dated)
    explained = found.keys() & {("follow",), ("variants", "pages")} or not all(one.chain for one in found.values())
    return [*found.values(), *(() if explained else _left_over(places))]


def _in_order(site: Site) -> Iterator[tuple[tuple[str, ...], Mender]]:
    """A list price is judged beside the price."""
    paths: list[tuple[tuple[str, ...], Mender]] = [(("links", "items"), of_links), (("links", "lists"), of_links)]
    paths += [(("links", "cursor"), of_cursor), (("rows",), of_rows)]
    own = sorted(site.fields, key=lambda name: (name not in site.key, name == "list_price"))
    paths += [(("fields", name), _of_a_field) for name in own if site.fields[name].from_ == "page"]
    paths += [(("gone",), of_gone), (("follow",), of_follow)]
    paths += [(("fields", name), _of_a_field) for name in own if site.fields[name].from_ == "follow"]
    if variants := site.variants:
        paths += [(("variants", "pages"), of_links), (("variants", "rows"), of_rows)]
        paths += [(("variants", "fields", name), _of_a_field) for name in variants.fields if variants.rows]
    return ((path, mend) for path, mend in paths if rule_at(site, path))


def _of_a_field(places: Places, path: tuple[str, ...]) -> BrokenRule | None:
    site, name, rule = places.site, path[-1], rule_at(places.site, path)
    trial = FieldTrial(rule, name, Hints.of(site))
    if site.variants and path[0] == "variants":
        knowns, past, is_key = places.variant_knowns(name), places.past_variants(), name in site.variants.key
        if name in site.fields and not any(one is not None for one in trial.values(chain_of(rule), past.scopes)):
            return None  # the variants had the product's value
    else:
        knowns, past, is_key = places.knowns(name), places.past_of(rule.from_), name in site.key
    if not (knowns and (mended := mend_field(trial, knowns, past, is_key))):
        return None
    evidence = _evidence(places.sample, mended, rule.type)
    return BrokenRule(
        path,
        evidence,
        mended.chain,
        _examples(mended),
        THIN not in evidence and _is_sure(mended, name, rule.type, chain_of(rule)),
    )


def _is_sure(mended: MendedField, name: str, type: str, old: list[dict[str, object]]) -> bool:
    """Every value is the known one or one that the page shows, and an offer's has the witness behind it."""
    after = mended.after
    agreed = against_the_witness(after, name)
    unwitnessed = sum(one.grade == "moved" and one.known.second is None for one in after)
    doubtful = sum(one.grade in ("wrong", "missing", "reworded", "moved") for one in after) - unwitnessed
    if name in ("price", "list_price", "in_stock", "title") or type in ("price", "stock"):
        by_itself = any("auto" in option for option in mended.chain)
        if by_itself or len(agreed) < 2 * FEW or not all(agreed):
            return False
    new = [
        one
        for one in mended.chain
        if not any(one.items() >= {k: v for k, v in was.items() if k != "until"}.items() for was in old)
    ]
    return (
        not (doubtful or _lost_currency(mended))
        and unwitnessed <= 0.3 * len(after)
        and all(sturdiness(one) > 10 for one in new)
    )


def _left_over(places: Places) -> Iterator[BrokenRule]:
    """What is still not read, once every rule has been looked at."""
    site, sample = places.site, places.sample
    reader, lost, bare, with_variants = ItemReader(site), list[str](), list[str](), 0
    pages = [(one, one.page) for one in sample.pages if one.page and one.url in sample.known]
    for one, page in pages:
        reading, known = reader.read(page, one.url, one.day, one.followed), sample.known[one.url]
        said = next((problem for problem in reading.problems if problem.kind != "server"), None)
        if said and 2 * len(reading.items) < (len(known) if site.rows else 1):
            lost.append(f"{one.url} ({f'{said.field}: ' if said.field else ''}{said.message})")
        had = {product_key(key, site.key_parts) for key in known if places.has_variants([key])}
        with_variants += bool(had)
        bare += [one.url] * (not had.isdisjoint(reading.plain) and not reading.variants)
    if bare and 2 * len(bare) > with_variants:
        yield BrokenRule(
            ("variants",),
            f"{count(len(bare), 'page')} that had variants now give none, such as {bare[0]}, and no rule finds them",
        )
    if len(lost) > 0.05 * len(pages) and (len(lost) > 1 or len(pages) < FEW):
        yield BrokenRule(
            (), f"{len(lost):,} of {count(len(pages), 'page')} give no item, and no rule mends that; see {lost[0]}"
        )
    elif not places.pairs and sample.pages:
        needed = " and ".join([*["rows"] * bool(site.rows), *site.key]) or "a key"
        unmatched = f"no item of {sample.day} can be matched, by address or by key, to one of {sample.good_day}"
        yield BrokenRule(
            ("rows",) if site.rows else ("key",),
            f"{unmatched}. Mend {needed} with `teiten preview {site.name}`, then run repair again",
        )


def _evidence(sample: RepairSample, mended: MendedField, type: str) -> str:
    def agreeing(results: list[GradedValue]) -> int:
        return sum(_grade(one) == "same" for one in results)

    grades = Counter(map(_grade, mended.after))
    kind = type if type in ("price", "stock") else "value"
    others = {
        "reduced": "reduced, with the old price beside the new",
        "confirmed": "changed, as the second witness confirms",
        "moved": f"with what looks like a change of {kind}",
        "sold out": "sold out and showing none",
        "reworded": "reworded",
        "wrong": "different",
        "missing": "still with no value",
    }
    said = f"agrees with {sample.good_day} on {agreeing(mended.after):,} of {count(len(mended.after), 'item')}"
    said += f" (the present rule: {agreeing(mended.before):,})" + "".join(
        f"; {grades[g]:,} {words}" for g, words in others.items() if grades[g]
    )
    if type == "price" and (lower := [one for one in mended.after if one.grade == "same" and lower_price(one.known)]):
        said += f". A lower price stands beside it on {count(len(lower), 'page')}, such as {lower[0].known.url}"
        said += ": check which one is paid"
    if currency := _lost_currency(mended):
        said += f". The new place has no currency, so add `currency: {currency}`"
    alike = len({str(one.known.value) for one in mended.after}) == 1
    return said + THIN * (len(mended.after) < 2 * FEW or alike)


def _lost_currency(mended: MendedField) -> str | None:
    prices = ((one.value, one.known.value) for one in mended.after if isinstance(one.value, dict) and one.known.value)
    return next((old["currency"] for new, old in prices if old["currency"] and not new["currency"]), None)


def _grade(one: GradedValue) -> str:
    if one.grade == "blank":
        return "same" if one.known.value is None else "sold out"
    if one.known.confirmed and one.grade == "same":
        return "confirmed"
    return "reduced" if one.known.reduced and one.grade == "same" else one.grade


def _examples(mended: MendedField) -> list[str]:
    altered = [(old, new) for old, new in zip(mended.before, mended.after, strict=True) if old.value != new.value]
    picked = [
        *[one for one in altered if one[1].grade == "same"][:1],
        *(one for one in altered if one[1].grade != "same"),
    ]
    return [
        f'{new.known.url}: expected "{shown(new.known.value)}", reads "{shown(new.value)}"'
        f' (the present rule: "{shown(old.value)}")'
        for old, new in picked[: 1 + EXAMPLES]
    ]
