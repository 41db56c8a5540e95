"""Points a rule in a site file's text at a new place, for a repair and for the workbench."""

from pathlib import Path
from typing import Any

from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.repair.field_trial import OWN_TO_AN_OPTION
from teiten.authoring.suggest.rule_text import flow_text
from teiten.config.editing import with_rule
from teiten.config.site import Site
from teiten.config.yaml_file import YamlValues


def rule_at(site: Site, path: tuple[str, ...]) -> Any:
    found: Any = site
    for key in path:
        found = found[key] if isinstance(found, dict) else getattr(found, key)
    return found


def with_source(text: str, file: Path, merged: YamlValues, path: tuple[str, ...], source: Written) -> str:
    """The old rule's regex and divisor were for the old place: they go, or are set to null if they are inherited."""
    inherited = (key for key in OWN_TO_AN_OPTION if (place := merged.places.get((*path, key))) and place.file != file)
    source = source | {key: None for key in inherited if key not in source}
    return with_rule(
        text, path, source, [*OWN_TO_AN_OPTION, *source.keys() & {"type", "required", "address"}], flow_text
    )
