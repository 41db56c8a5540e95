"""Work that asks a shop for pages, answered as a stream of events so that the person sees it go on."""

import json
import logging
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from threading import Event, Thread

from fastapi.responses import StreamingResponse

from teiten.authoring.drafting.shop_client import Asking
from teiten.errors import TeitenError
from teiten.web.refusals import UNEXPECTED

log = logging.getLogger(__name__)
QUIET_SECONDS = 10  # a proxy hangs up on a longer silence


class _LeftError(Exception):
    """Nobody is waiting any more."""


def with_progress(work: Callable[[Asking], dict[str, str]]) -> StreamingResponse:
    """Each event is JSON: {asking: address}, and at the end {trouble: message} or what `work` returns."""
    events, left = SimpleQueue[dict[str, str]](), Event()

    def asking(url: str) -> None:
        if left.is_set():
            raise _LeftError
        events.put({"asking": url})

    def run() -> None:
        try:
            events.put(work(asking))
        except (TeitenError, _LeftError) as error:
            events.put({"trouble": str(error)})
        except Exception:
            log.exception("Drafting or trying a site failed.")
            events.put({"trouble": UNEXPECTED})

    def stream() -> Iterator[str]:
        Thread(target=run, daemon=True).start()
        event = {"asking": ""}
        try:
            while "asking" in event:
                try:
                    event = events.get(timeout=QUIET_SECONDS)
                except Empty:
                    yield ":\n\n"
                else:
                    yield f"data: {json.dumps(event)}\n\n"
        finally:
            left.set()

    return StreamingResponse(stream(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})
