"""The watch `undercut`: which of our items a rival has come to sell for less."""

from collections.abc import Sequence

from teiten.alerts.channels import Message, inert
from teiten.config.publishing import Watch
from teiten.config.site import Site
from teiten.extract.shapes import shown
from teiten.market.comparison_rows import named_standings, worst_first
from teiten.market.shops import shop_of
from teiten.model import from_json
from teiten.pipeline.deployment import Deployment
from teiten.publishing.watch_message import MAX_LENGTH, is_wanted, item_name
from teiten.text import count
from teiten.warehouse.sites import names_by_id
from teiten.warehouse.standings import save_undercuts_told, stored_standings, undercuts_told


class Undercuts:
    """What one channel has not heard of the latest comparison. An item is told of again once it was not undercut."""

    def __init__(self, deployment: Deployment, site: Site, channel: str, watches: Sequence[Watch]) -> None:
        self._warehouse, self._channel = deployment.warehouse, channel
        self._ours, lines = shop_of(deployment, site.name), list[str]()
        with self._warehouse.reading() as connection:
            standings, names = stored_standings(connection, self._ours.id), names_by_id(connection)
            told = undercuts_told(connection, self._ours.id, channel)
        # A rival that is out of stock or cannot be read has not raised its price.
        self._told = {one.item_id for one in standings if one.item_id in told and (one.undercut or one.gap is None)}
        new = [one for one in standings if one.undercut and one.item_id not in told]
        for one, own, other in named_standings(deployment, self._ours, worst_first(new)):
            values, gap = from_json(own.fields), (one.gap or 0) / (one.price or 1)
            if other and any(gap >= (watch.by or 0) and is_wanted(watch, values) for watch in watches):
                self._told.add(one.item_id)
                theirs, ours = (shown({"amount": n, "currency": one.currency}) for n in (one.rival_price, one.price))
                rival = names[one.other_site_id or 0] + f" ({one.mark})" * bool(one.mark)
                said = f"{theirs} at {rival}, {gap:.1%} below our {ours}"
                places = "".join(f"\n  {inert(it.url if it.url.startswith('http') else it.key)}" for it in (own, other))
                lines.append(f"- {item_name(site, own.key, values)}: {said}{places}")
        self.message = _message(site, lines) if lines else None

    def was_told(self) -> None:
        with self._warehouse.writing() as connection:
            save_undercuts_told(connection, self._ours.id, self._channel, self._told)


def _message(site: Site, lines: list[str]) -> Message:
    kept, room = list[str](), MAX_LENGTH
    while room > 0 and len(kept) < len(lines):
        kept.append(lines[len(kept)])
        room -= len(kept[-1])
    more = [f"And {len(lines) - len(kept):,} more; see: teiten compare {site.name} --undercut"] * (kept != lines)
    return Message(f"teiten: {count(len(lines), 'item')} of {site.name} newly undercut", "\n".join(kept + more), "info")
