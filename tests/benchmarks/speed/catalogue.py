"""The shops that the benchmarks crawl, as gzipped files for nginx."""

import os
import random
import zipfile
from itertools import count

from isal import igzip

PER_LIST = 100
_TIMES = count(1_700_000_000)  # nginx's ETag is a file's time, in seconds, and its size
_letters = random.Random(0)
WORDS = ["".join(_letters.choices("etaoinshrdlucmfwyp", k=_letters.randint(2, 9))) for _ in range(3000)]


def _words(rng, number):
    return " ".join(rng.choices(WORDS, k=number))


def _frame():
    rng = random.Random(1)
    aisle = '<li class="nav-item"><a class="nav-link" href="/aisle/{}"><span class="label">{}</span></a></li>\n'
    menus = ["".join(aisle.format(n, _words(rng, 2)) for n in range(size)) for size in (90, 40)]
    head = "".join(f'<link rel="stylesheet" href="/static/{word}.css">\n' for word in WORDS[:10])
    script = f"<script>window.settings = {dict(zip(WORDS[:60], WORDS[60:120], strict=True))};</script>"
    top = f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>A shop</title>{head}{script}</head><body>'
    return f'{top}<nav><ul class="menu">{menus[0]}</ul></nav>', f"<footer><ul>{menus[1]}</ul></footer></body></html>"


TOP, BOTTOM = _frame()


def offer(number, cents):
    return (
        f'<div id="offer"><h1 class="offer-title">Item {number} – {WORDS[number % 3000]}</h1>'
        f'<p class="offer-price">${cents // 100}.{cents % 100:02}</p><p class="offer-sku">S-{number:07}</p>'
        f'<p class="offer-stock">{"In stock" if number % 7 else "Out of stock"}</p></div>'
    )


def price_of(number, changes=0):
    return 500 + (number * 37 + changes * 11) % 20_000


def item_page(number, changes=0):
    """About 25 KB, most of it markup."""
    rng = random.Random(number)
    details = "".join(f"<tr><th>{_words(rng, 2)}</th><td>{_words(rng, 3)}</td></tr>\n" for _ in range(15))
    card = '<div class="card"><img src="/i/{0}.jpg" alt=""><h3>{1}</h3><p class="was">${2}.00</p></div>\n'
    others = "".join(card.format(rng.randrange(10**6), _words(rng, 4), rng.randrange(99)) for _ in range(30))
    text = "".join(f"<p>{_words(rng, 80)}</p>\n" for _ in range(8))
    main = f"<main>{offer(number, price_of(number, changes))}{text}<table>{details}</table>{others}</main>"
    return f"{TOP}{main}{BOTTOM}".encode()


def real_pages(bundle):
    """Each saved page again and again, with an offer of its own at the end of its body."""
    with zipfile.ZipFile(bundle) as files:
        saved = [files.read(name) for name in sorted(files.namelist()) if name.endswith(".html")]
    ends = [end if (end := page.lower().rfind(b"</body")) > 0 else len(page) for page in saved]

    def page(number, changes=0):
        original, end = saved[number % len(saved)], ends[number % len(saved)]
        return original[:end] + offer(number, price_of(number, changes)).encode() + original[end:]

    return page


def list_page(number, items):
    """Each leads only to the next."""
    first = number * PER_LIST
    links = "".join(
        f'<a class="product" href="../p/{n}">more</a>\n' for n in range(first, min(first + PER_LIST, items))
    )
    onward = f'<a rel="next" href="{number + 1}">onward</a>' if first + PER_LIST < items else ""
    return f"{TOP}<main>{links}{onward}</main>{BOTTOM}".encode()


def put(folder, path, content):
    (file := folder / f"{path}.gz").write_bytes(igzip.compress(content, 3))
    os.utime(file, (moment := next(_TIMES), moment))


def stock(folder, items, page=None):
    """Without `page`, only the list pages."""
    for name in ("list", "p"):
        (folder / name).mkdir(parents=True)
    for number in range(-(-items // PER_LIST)):
        put(folder, f"list/{number}", list_page(number, items))
    for number in range(items if page else 0):
        put(folder, f"p/{number}", page(number))
