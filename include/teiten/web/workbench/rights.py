"""Who may write a site file, which other sites may use too."""

from collections.abc import Collection

from teiten.model import count
from teiten.web.user import User


def why_forbidden(user: User, site: str, users: Collection[str]) -> str:
    """Empty if they may change the site and all the `users` of its files. Those are not named: some may be hidden."""
    barred = {site, *users} - user.changeable({site, *users})
    if site in barred:
        return f"You may look at {site}, and not change it."
    return f"This would also change {count(len(barred), 'other site')} that you may not change." if barred else ""
