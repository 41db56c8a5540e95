"""The links and forms by which a page shows whether its reader is signed in."""

import re
from collections.abc import Iterator
from typing import Literal

from teiten.page.document import Page
from teiten.page.markup import Element

Sign = Literal["sign out", "sign in", "password", "logged-in"]
_BETWEEN = r"[\s_-]?"
_WORDS: dict[Sign, str] = {
    "sign out": rf"(?:log|sign){_BETWEEN}(?:out|off)|mylogout|ログアウト|サインアウト|abmelden|ausloggen|d[ée]connexion"
    r"|se déconnecter|cerrar sesi[óo]n|desconectar|esci|uitloggen|sair|wyloguj|logga ut|退出登录|登出|로그아웃",
    "sign in": rf"(?:log|sign){_BETWEEN}(?:in|on)|ログイン|サインイン|anmelden|einloggen|connexion|se connecter"
    r"|iniciar sesi[óo]n|accedi|inloggen|entrar|zaloguj|logga in|登录|登入|로그인",
}
_SAID = {sign: re.compile(rf"\W*(?:{words})(?:する)?\W*", re.I) for sign, words in _WORDS.items()}
_IN_ADDRESS = {
    sign: re.compile(rf"(?:^|[/=?&])(?:customer-)?(?:{words})(?:$|[/.?&=#])", re.I) for sign, words in _WORDS.items()
}
_LONGEST = 40


def account_signs(page: Page) -> frozenset[Sign]:
    return frozenset(_signs(page.tree))


def _signs(tree: Element) -> Iterator[Sign]:
    for one in tree.iter("a", "button", "form", "input", "body"):
        if one.tag == "body":
            if {"logged-in", "customer-logged-in"} & set(one.get("class", "").split()):
                yield "logged-in"
        elif one.tag == "input" and one.get("type", "").lower() == "password":
            yield "password"
        elif sign := _sign_of(one):
            yield sign


def _sign_of(control: Element) -> Sign | None:
    """Its words count before its address, since "Sign out" may lead to the login page."""
    labels = [control.get("aria-label"), control.get("title"), *(image.get("alt") for image in control.iter("img"))]
    labels.append(control.get("value") if control.tag == "input" else "".join(control.itertext()))
    said = [text for label in labels if label and len(text := " ".join(label.split())) <= _LONGEST]
    address = control.get("href") or control.get("action") or ""
    by_words = (sign for sign, words in _SAID.items() if any(map(words.fullmatch, said)))
    return next(by_words, None) or next((sign for sign, words in _IN_ADDRESS.items() if words.search(address)), None)
