"""Learns what being signed in looks like, by asking for a few pages as a visitor too, and checks each page by that."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple, NoReturn

from teiten.errors import UnreadableError
from teiten.extract.account_links import Sign, account_signs
from teiten.model import Response, Role
from teiten.net.cookies import Cookies
from teiten.net.errors import RefusedError, RequestError
from teiten.page.document import Page

COMPARED = 10  # pages of each role, in search of one whose values differ for visitors
UNPROVEN = (
    "the page is the same as for a visitor, so the shop seems not to have taken the user name and password;"
    " if visitors see all the same values, remove fetch.login"
)
_OF_MEMBERS, _OF_VISITORS = frozenset({"sign out", "logged-in"}), frozenset({"sign in", "password"})
Send = Callable[[Cookies], Response]
_Look = tuple[Role, frozenset[Sign]]
ValueReaders = Mapping[Role, Callable[[Page], object]]
"""For each role whose pages hold values, what reads them."""


class SignedOutError(RequestError):
    """The page is a visitor's. Signing in again may help."""


class _View(NamedTuple):
    """Of one answer."""

    served: bool
    signs: frozenset[Sign] = frozenset()
    values: object = None
    walled: bool = False  # the shop asks for a login


class _Witness(NamedTuple):
    """A page that differs for visitors, and so shows whether a session is still open."""

    send: Send
    role: Role | None
    member: _View
    visitor: _View

    def shows_a_visitor(self, view: _View) -> bool:
        if self.visitor.served and self.visitor.values != self.member.values:
            return view.values == self.visitor.values
        lost, gained = self.member.signs - view.signs, view.signs - self.member.signs
        return bool(lost & _OF_MEMBERS or gained & self.visitor.signs & _OF_VISITORS)


class LoginProof:
    """Judges the pages of one crawl. Safe to share between threads.

    Most pages show it themselves, by a link to sign out. After any other, the witness is asked for: a session that is
    open then was open before.
    """

    def __init__(self, asks_for_login: Callable[[Response], bool], with_values: ValueReaders) -> None:
        self._asks_for_login, self._with_values = asks_for_login, with_values
        self._lock, self._compared = threading.Lock(), Counter[Role]()
        # The signs on pages of each role: only ever for members, in place of those for visitors, and alike for both.
        self._members, self._visitors, self._alike = (set[_Look]() for _ in range(3))
        self._witness: _Witness | None = None
        self._landing: Send | None = None
        self._open_at: tuple[Cookies | None, float] = None, 0
        self.has_worked = False
        """Whether anything has shown that the shop takes this login."""

    def landed(self, welcomed: bool, again: Send | None) -> None:
        """Of the page that the login led to: whether it offers to sign out, and what asks for it, if anything can."""
        self.has_worked |= welcomed
        self._landing = again

    def check(self, response: Response, role: Role, send: Send, cookies: Cookies, with_session: bool) -> None:
        """Raises RequestError unless it is a member's. `with_session` is whether the login's cookies go to its host."""
        answered = time.monotonic()
        if (view := self._view(response, None)).walled:
            self._refuse("the shop still asks for a login", cookies, answered)
        if role in ("sitemap", "style") or response.status >= 500 or (role == "follow" and not with_session):
            return
        look = role, view.signs
        if view.served:
            with self._lock:
                self._learn(response, look, send, cookies)
            if look in self._members and look not in self._visitors | self._alike:
                return
            if view.signs and look in self._visitors and look not in self._members | self._alike:
                self._refuse("the shop shows this page as it does to visitors", cookies, answered)
        in_doubt = view.served and role in self._with_values
        if in_doubt and not with_session:
            raise RequestError("the login's cookies do not go to this address; check the host in fetch.login.url")
        if witness := self._any_witness(cookies):
            self._must_be_open(witness, cookies, answered)
        elif in_doubt and (not self.has_worked or _invites(view.signs)):
            raise SignedOutError(UNPROVEN)

    def _refuse(self, why: str, cookies: Cookies, answered: float) -> NoReturn:
        """While the session is open, it is this one page that is closed to the account, or came from a cache."""
        if not self._witness:
            raise SignedOutError(why)
        self._must_be_open(self._witness, cookies, answered)
        raise RequestError(why)

    def _learn(self, response: Response, look: _Look, send: Send, cookies: Cookies) -> None:
        role = look[0]
        searching = role in self._with_values and not self._witness
        searching = searching and (self._compared[role] < COMPARED or not self.has_worked)
        if not searching and any(look in known for known in (self._members, self._visitors, self._alike)):
            return
        member, visitor = self._view(response, role), self._as_visitor(send, role)
        self._compared[role] += 1
        if visitor.walled or (visitor.served and self._signs_differ(member, visitor, send, cookies)):
            self._members.add(look)
            self._visitors.update([(role, visitor.signs)] * visitor.served)
        else:
            self._alike.add(look)
            if self._witness or (visitor.served and visitor.values == member.values):
                return
            # A page may differ at each request, so the difference has to come twice.
            again = self._as_visitor(send, role).values, self._view(send(cookies), role).values
            if again != (visitor.values, member.values):
                return
        # Signs that were taken for everyone's may have been seen after the session had ended.
        self._alike -= self._visitors
        self._witness, self.has_worked = self._witness or _Witness(send, role, member, visitor), True

    def _signs_differ(self, member: _View, visitor: _View, send: Send, cookies: Cookies) -> bool:
        """A link to sign in also comes and goes with promotions, so its lack has to show three times."""
        if (member.signs - visitor.signs) & _OF_MEMBERS:
            return True
        return bool((visitor.signs - member.signs) & _OF_VISITORS) and all(
            self._view(send(Cookies()), None).signs == visitor.signs
            and self._view(send(cookies), None).signs == member.signs
            for _ in range(2)
        )

    def _any_witness(self, cookies: Cookies) -> _Witness | None:
        with self._lock:
            if not self._witness and (landing := self._landing):
                member, visitor = self._view(landing(cookies), None), self._view(landing(Cookies()), None)
                if member.served and (not visitor.served or self._signs_differ(member, visitor, landing, cookies)):
                    self._witness, self.has_worked = _Witness(landing, None, member, visitor), True
                elif member.walled:
                    raise SignedOutError("the shop still asks for a login")
                self._landing = None
            return self._witness

    def _must_be_open(self, witness: _Witness, cookies: Cookies, since: float) -> None:
        """One request answers for all the pages that came before it."""
        with self._lock:
            if self._open_at[0] is cookies and self._open_at[1] >= since:
                return
            asked, response = time.monotonic(), witness.send(cookies)
            if response.status >= 500:
                raise RequestError(
                    f"{response.url}, which shows whether the session is open, answers {response.status}"
                )
            view = self._view(response, witness.role)
            if not view.served or witness.shows_a_visitor(view):
                raise SignedOutError("the shop has ended the session")
            self._open_at = cookies, asked

    def _as_visitor(self, send: Send, role: Role) -> _View:
        try:
            response = send(Cookies())
        except RefusedError:  # a redirect to a login on another host, or to one that robots.txt closes
            return _View(False, walled=True)
        if response.status >= 500:
            raise RequestError(f"HTTP {response.status}, when asked for as a visitor to check the login")
        return _View(False, walled=True) if response.status == 403 else self._view(response, role)

    def _view(self, response: Response, role: Role | None) -> _View:
        """With no role, without the values."""
        if self._asks_for_login(response):
            return _View(False, walled=True)
        if response.status >= 300:
            return _View(False)
        page, read = Page.of(response), self._with_values.get(role) if role else None
        return _View(True, _signs_on(page), read and read(page))


def _signs_on(page: Page) -> frozenset[Sign]:
    try:
        return account_signs(page)
    except UnreadableError:
        return frozenset()


def _invites(signs: frozenset[Sign]) -> bool:
    return "sign in" in signs and "sign out" not in signs
