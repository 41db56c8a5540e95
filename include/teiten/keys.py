"""An item's key: joined from its parts, labelled where products share it, and cut back to its product's."""

import re
from collections.abc import Sequence

_LABEL = " ⟨"


def joined_key(parts: Sequence[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    return "|".join(part.replace("\\", "\\\\").replace("|", "\\|") for part in parts)


def labelled_key(key: str, label: str) -> str:
    """Of one of the products that share a key."""
    return key if _LABEL in key else f"{key}{_LABEL}{label}⟩"


def is_label_of(labelled: str, key: str) -> bool:
    return labelled.startswith(f"{key}{_LABEL}")


def product_key(key: str, parts: int) -> str:
    """Of the product whose variant has this key. `parts` is how many make a product's key, or 0 with no variants."""
    key = key.partition(_LABEL)[0]
    found = re.findall(r"(?:[^\\|]|\\.)+", key, re.S) if parts else []
    return joined_key([re.sub(r"\\(.)", r"\1", one) for one in found[:parts]]) if len(found) > parts else key


def by_title(title: str) -> str:
    """Stands for the key of a row that has lost its own."""
    return f"title {title}"
