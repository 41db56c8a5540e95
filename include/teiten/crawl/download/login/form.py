"""Fills in a shop's sign-in form and sends it."""

from collections.abc import Callable, Mapping
from urllib.parse import urlencode

from teiten.model import Request, Response
from teiten.net.cookies import Cookies
from teiten.net.errors import RequestError
from teiten.page.document import Page
from teiten.page.encodings import encode
from teiten.page.markup import Element

Exchange = Callable[[Request, Cookies], Response]


def submit(url: str, typed: Mapping[str, str], exchange: Exchange, cookies: Cookies) -> tuple[Request, Page]:
    """What was sent, and the page that it led to."""
    page = _page(exchange(Request(url), cookies))
    if (form := form_on(page, typed)) is None:
        raise RequestError(f"no form there has the inputs {', '.join(typed)}")
    if not (action := page.resolve(form.get("action", ""))):
        raise RequestError("the form is not sent to an address")
    try:
        values = [(encode(k, page.encoding), encode(v, page.encoding)) for k, v in {**_preset(form), **typed}.items()]
    except UnicodeEncodeError:
        raise RequestError(f"what is to be typed cannot be written in {page.encoding}") from None
    sent = Request(action, "POST", urlencode(values).encode())
    return sent, _page(exchange(sent, cookies))


def form_on(page: Page, typed: Mapping[str, str]) -> Element | None:
    forms = page.tree.iter("form")
    return next((form for form in forms if typed.keys() <= {one.get("name") for one in form.iter()}), None)


def _page(response: Response) -> Page:
    if response.status >= 400:
        raise RequestError(f"HTTP {response.status}")
    return Page.of(response)


def _preset(form: Element) -> dict[str, str]:
    """What a browser sends without being typed in: tokens, ticked boxes and the first button."""
    values, pressed = {}, False
    for one in form.iter("input", "button"):
        kind = one.get("type", "submit" if one.tag == "button" else "text").lower()
        unticked = kind in ("checkbox", "radio") and one.get("checked") is None
        if (name := one.get("name")) and not (
            unticked or kind in ("button", "reset") or (kind == "submit" and pressed)
        ):
            values[name] = one.get("value", "")
        pressed = pressed or kind == "submit"
    return values
