"""The tables that shop programs export, where a row is not simply an item on sale."""

from collections.abc import Iterator

from teiten.page.feed.row import Cells, FeedRow

_OF_THE_PRODUCT = (
    "Title",
    "Body (HTML)",
    "Vendor",
    "Product Category",
    "Type",
    "Tags",
    "Published",
    "Status",
    "Image Src",
)
_OF_THE_PARENT = ("Brands", "Categories", "Images")
_OPTIONS = ("Option1 Value", "Option2 Value", "Option3 Value")


def as_items(rows: Iterator[FeedRow]) -> Iterator[FeedRow]:
    product: Cells = {}
    parents: dict[str, Cells] = {}
    for row in rows:
        cells = row.cells
        if row.fault:
            yield row
        elif "Handle" in cells and "Variant Price" in cells:
            product = product if product.get("Handle") == cells["Handle"] else cells
            if _complete_shopify(cells, product):
                yield row
        elif "Regular price" in cells and "Parent" in cells:
            if _complete_woocommerce(cells, parents):
                yield row
        elif not _is_unpublished(cells):
            yield row


def _text(cells: Cells, name: str) -> str:
    return cells[name][0].strip() if name in cells else ""


def _is_unpublished(cells: Cells) -> bool:
    """In WooCommerce's export, or in Magento's."""
    draft = "Regular price" in cells and _text(cells, "Published") in ("0", "-1")
    return draft or _text(cells, "product_online") in ("0", "2")


def _complete_woocommerce(cells: Cells, parents: dict[str, Cells]) -> bool:
    """A variable product's row comes before its variations', and has what they share. Says whether it is an item."""
    if _text(cells, "Type") == "variable":
        shared = {name: cells[name] for name in (*_OF_THE_PARENT, "Published", "Regular price") if name in cells}
        parents |= dict.fromkeys(filter(None, (_text(cells, "SKU"), f"id:{_text(cells, 'ID')}")), shared)
        return False
    parent = parents.get(_text(cells, "Parent"), {})
    cells |= {name: parent[name] for name in _OF_THE_PARENT if name in parent and not _text(cells, name)}
    return not (_is_unpublished(cells) or _is_unpublished(parent))


def _complete_shopify(cells: Cells, product: Cells) -> bool:
    """Only a product's first row has its title, and a row may only add a picture. Says whether it is an item."""
    cells |= {name: product[name] for name in _OF_THE_PRODUCT if name in product and not _text(cells, name)}
    variant = " / ".join(filter(None, (_text(cells, name) for name in _OPTIONS))).replace("Default Title", "")
    cells |= {"id": ["/".join(filter(None, [_text(cells, "Handle"), variant]))], "variant": [variant]}
    cells["item_group_id"] = [_text(cells, "Handle") * bool(variant)]
    untracked = "Variant Inventory Tracker" in cells and not _text(cells, "Variant Inventory Tracker")
    cells["availability"] = ["in stock" * (untracked or _text(cells, "Variant Inventory Policy") == "continue")]
    hidden = _text(cells, "Status").lower() in ("draft", "archived") or _text(cells, "Published").lower() == "false"
    return bool(_text(cells, "Variant Price")) and not hidden
