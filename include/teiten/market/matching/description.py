"""All that matching reads out of an item."""

import re
from dataclasses import dataclass
from typing import Self

from teiten.market.matching.text import CHUNK, is_code, normal, squashed, terms_of
from teiten.market.matching.traits import Traits, traits_of
from teiten.model import Listed

_OF_ANOTHER = re.compile(
    r"\b(?:for|fits|fur|pour|para|compatible with|replaces)\b.*?(?= - |[|(]|$)"
    r"|(?<![a-z0-9-])(?:[a-z0-9-]++ ?){1,4}+(?:専?用|対応|互換)"
)
_NUMBERED = re.compile(r"([a-z]{2,}|[ァ-ヺー]{2,}) ?(\d{1,4}(?:xx?l)?)[a-z]{0,2}(?![a-z\d]|[.,]\d)")
_NO_BRAND = re.compile(r"(?:generic|unbranded|unknown|none|na|other|ノーブランド品?|不明|ソノ他)?")
_FIRM = re.compile(r"\b(?:inc|corp|corporation|co|ltd|llc|gmbh|company|the|and)\b|株式会社|[\W_]")


def text_of(item: Listed) -> str:
    return " ".join(normal(one) for one in (item.title, item.variant, item.brand, item.mpn) if one)


def barcode_of(item: Listed) -> str:
    return item.gtin.zfill(14) if item.gtin and item.gtin.strip("0") else ""


def search_terms(item: Listed) -> set[str]:
    return terms_of(text_of(item)) | {one for one in (barcode_of(item), _mpn_of(item)) if one}


def _is_no_word(letters: str) -> bool:
    """A code of letters alone cannot be pronounced."""
    return bool(re.search("[^aeiouy]{4}", re.sub("sch|[cstpg]h|ck|ng|pf|tz|st|s$", "a", letters))) and letters.isalpha()


def _mpn_of(item: Listed) -> str:
    """Not a name or a placeholder, which shops put there too."""
    text = normal(item.mpn or "")
    code = "" if re.search(r"[a-z]{5} [a-z]{3}", text) else "".join(map(squashed, CHUNK.findall(text)))
    return code if len(code) >= 3 and code.strip("0") and code not in ("none", "null", "unknown") else ""


@dataclass(frozen=True, slots=True)
class Description:
    item: Listed
    terms: frozenset[str]
    variant: frozenset[str]
    brand: str
    mpn: str
    codes: frozenset[str]  # its own model numbers, and not those of what it is made for
    of_codes: frozenset[str]  # the terms that those give
    hyphenated: frozenset[str]  # words that another shop may write as one, such as a code of letters alone
    chunks: str  # its letters and digits, with a space where a model number may begin or end
    numbered: dict[str, str]  # such as the 15 of "iPhone 15"
    traits: Traits
    is_for_another: bool

    @property
    def longest_code(self) -> str:
        return max(sorted(self.codes), key=len, default="")

    @property
    def has_model_number(self) -> bool:
        """Not a series' short one, such as S24."""
        return bool(self.mpn or len(self.longest_code) > 3 or re.search(r" (?!19|20)\d{4} +$", self.chunks))

    @classmethod
    def of(cls, item: Listed) -> Self:
        title, variant, mpn = normal(item.title or ""), normal(item.variant or ""), _mpn_of(item)
        brand = _FIRM.sub("", normal(item.brand or ""))
        chunks = [squashed(one) for one in CHUNK.findall(f"{title} {variant}")]
        own = _OF_ANOTHER.sub(" ", title)
        # Shops put an item's own number last, also after what it is for.
        last = chunks[-1:] if chunks and len(chunks[-1]) > 5 else []
        written = CHUNK.findall(f"{own} {variant}")
        codes = {
            *map(squashed, written),
            *last,
            *(first for one in written if len(first := squashed(one.partition("-")[0])) > 4),
        }
        return cls(
            item,
            frozenset(terms_of(text_of(item))),
            frozenset(terms_of(variant)),
            "" if _NO_BRAND.fullmatch(brand) else brand,
            mpn,
            frozenset((*filter(is_code, codes), *filter(_is_no_word, last)))
            | ({mpn} if len(mpn) > 3 or is_code(mpn) else set()),
            frozenset(terms_of(" ".join(one for one in written if is_code(squashed(one))))),
            frozenset(whole for one in written if "-" in one and (whole := squashed(one)).isalpha()),
            f" {' '.join([*chunks, mpn])} ",
            dict(_NUMBERED.findall(title)),
            traits_of(title, variant, normal(item.brand or "")),
            own != title,
        )
