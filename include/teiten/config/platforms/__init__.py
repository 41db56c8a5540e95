"""The bundled site files that `platform:` brings in."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from teiten.config.section import nearest
from teiten.config.yaml_file import YamlValues, read_yaml

_FOLDER = Path(__file__).parent
_ADDRESSES = ("start", "sitemaps")


class Platform(NamedTuple):
    """A shop program: how to know it, and its site file."""

    name: str
    recognise: str  # a regex that its home page matches
    too_large: str  # the path of a list page that has items only in a shop which is too large for this file
    lacks: str  # what a draft warns that it does not read
    source: YamlValues  # its addresses are paths


def platform_names() -> list[str]:
    """One that reads an API comes before its fallback, NAME-pages."""
    return sorted(file.stem for file in _FOLDER.glob("*.yaml"))


@cache
def platform(name: str) -> Platform:
    source = read_yaml(_FOLDER / f"{name}.yaml")
    recognise, too_large, lacks = (source.values.pop(key, "") for key in ("recognise", "too_large", "lacks"))
    return Platform(name, recognise, too_large, lacks, source)


def under(site: YamlValues) -> tuple[YamlValues, YamlValues]:
    """For a site that names a platform: the values that go under its own, and those that go over them.

    A `start` that is the shop's home address gives way to the platform's own addresses there.
    """
    name = str(site.values["platform"]).lower()
    if name not in (known := platform_names()):
        hint = nearest(name, known) or f" There are {', '.join(known)}."
        raise site.place(("platform",)).error(f'there is no platform "{name[:100]}".{hint}')
    source, start = platform(name).source, site.values.get("start")
    rules = YamlValues({key: value for key, value in source.values.items() if key not in _ADDRESSES}, source.places)
    home = start[0] if isinstance(start, list) and len(start) == 1 else start
    if not (isinstance(home, str) and (root := home.strip().rstrip("/")).count("/") == 2 and "?" not in root):
        return rules, YamlValues()
    addresses = {key: _on(root, source.values[key]) for key in _ADDRESSES if key in source.values}
    return rules, YamlValues({"start": None} | addresses, {(key,): site.place(("start",)) for key in addresses})


def _on(root: str, written: Any) -> Any:
    if isinstance(written, list):
        return [_on(root, one) for one in written]
    return written | {"url": root + written["url"]} if isinstance(written, dict) else root + written
