"""Drafts a shop from its home address, and runs the draft."""

from teiten.authoring.drafting.draft import draft_site


def crawled(home, shop, platform, *names):
    """By SKU, with each price as its amount."""
    draft = draft_site(home, shop.url + "/")
    assert f"\nplatform: {platform} " in draft.text, draft.text
    home.write(draft.text)
    home.run()
    rows = [row["fields"] for row in home.items()]
    found = {
        row["sku"]: tuple(float(row[name]["amount"]) if isinstance(row[name], dict) else row[name] for name in names)
        for row in rows
    }
    assert len(found) == len(rows)
    return found
