"""Shortens a message to what a channel takes."""

from teiten.text import count

MOST_PARTS = 4
TEXT_MESSAGE = 500  # a service that takes less than this charges for each message
PAGERS = {"pagerduty": 1024, "opsgenie": 0, "jira": 0, "pagertree": 0, "splunk": 0, "signl4": 0, "spike": 0}
"""Each message to these wakes someone. The figure is the service's own limit, where Apprise may not know it."""


def room_in(protocol: str, limit: int) -> tuple[int, bool]:
    """In characters, and whether those may be several messages. A part ends at a line break, so it is not full."""
    if protocol in PAGERS or limit < TEXT_MESSAGE:
        return min(limit, PAGERS.get(protocol) or limit), False
    return max(limit, int(MOST_PARTS * limit * 0.8)), True


def fitted(body: str, room: int) -> str:
    """The indented lines, which hold the details, go first. Then those from the end do, and are counted."""
    if len(body) <= room:
        return body
    lines = [line for line in body.splitlines() if line.strip()]
    outline = [line for line in lines if not line.startswith(" ")]
    kept, left = list[str](), room - len(_left_out(len(lines)))
    for line in outline:
        if (left := left - len(line) - 1) < 0:
            break
        kept.append(line)
    return "\n".join([*kept, _left_out(len(lines) - len(kept))]) if kept else body[: max(room - 1, 0)] + "…"


def _left_out(lines: int) -> str:
    return f"({count(lines, 'more line')} in the task's log)"
