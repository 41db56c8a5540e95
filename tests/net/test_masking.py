import pytest

from teiten.net.masking import Masker, Sessions
from teiten.page.masks import MASK, NUMBER_MASK


@pytest.mark.parametrize(
    ("secret", "text", "stored"),
    [
        ("100200", "JAN 4901002003004", "JAN 4901002003004"),
        ("100200", '{"customer": 100200}', f'{{"customer": {NUMBER_MASK}}}'),
        ("Zq7xK", "Your code is Zq7xK. /go?to=%2Fp%3Fc%3DZq7xK", f"Your code is {MASK}. /go?to=%2Fp%3Fc%3D{MASK}"),
        ("Zq7xK", "aZq7xKb", "aZq7xKb"),
        ("1000", "<b>1000円</b> /p/1000?member=1000", f"<b>1000円</b> /p/1000?member={NUMBER_MASK}"),
        ("1000", '<input name="pin" value="1000">', f'<input name="pin" value="{NUMBER_MASK}">'),
        ("eu", '//shop.eu/ {"Member": "eu"} barcode: eu', f'//shop.eu/ {{"Member": "{MASK}"}} barcode: eu'),
        ("open up now", "?k=open+up+now&back=%3Fk%3Dopen%2Bup%2Bnow", f"?k={MASK}&back=%3Fk%3D{MASK}"),
        ("open up now", 'href="?k=open&#43;up&#x2B;now"', f'href="?k={MASK}"'),
        ("hush-hush-hush\n", "xhush-hush-hushx", f"x{MASK}x"),
    ],
)
def test_a_secret_is_masked_and_what_only_looks_like_it_is_not(secret, text, stored):
    assert Masker([secret], ["member"]).hide(text) == stored


@pytest.mark.parametrize(
    ("name", "value", "masked"),
    [
        ("PHPSESSID", "k3j4h5g6f7d8s9a0", True),
        ("osCsid", "ab12cd34", True),
        ("wordpress_logged_in_1f", "buyer%7C1767000000%7CaB3dE", True),
        ("last_product", "0190a3b1c2d34e5f8a9b0c1d2e3f4a5b", False),
        ("sidebar", "collapsed-on-the-left", False),
        ("XSRF-TOKEN", "k3j4h5g6f7d8s9a0", False),
        ("session_currency", "JPY", False),
    ],
)
def test_which_cookies_are_sessions(name, value, masked):
    (sessions := Sessions()).note(name, value)
    assert sessions.masker().hide(value) == (MASK if masked else value)
