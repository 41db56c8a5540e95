"""Fills a site's access settings in from the deployment's secrets."""

import re
import ssl
from collections.abc import Mapping
from urllib.parse import quote, unquote, urlsplit

from teiten.config.secrets import REFERENCE, Secrets, is_key
from teiten.config.site import Site
from teiten.errors import UsageError
from teiten.net.credentials import Credentials, basic_auth
from teiten.net.masking import Masker
from teiten.pipeline.deployment import Deployment


def credentials_for(deployment: Deployment, site: Site) -> Credentials:
    settings, secrets = site.fetch, deployment.secrets.apart()

    def filled(templates: Mapping[str, str]) -> dict[str, str]:
        return {name: secrets.fill(template).strip() for name, template in templates.items()}

    headers, cookies, params = filled(settings.headers), filled(settings.cookies), filled(settings.params)
    if (auth := settings.auth) and auth.token:
        headers["Authorization"] = f"Bearer {secrets.fill(auth.token).strip()}"
    elif auth and auth.user and auth.password:
        secrets.given.add(credentials := basic_auth(secrets.fill(auth.user), secrets.fill(auth.password)))
        headers["Authorization"] = f"Basic {credentials}"
    for name, value in (headers | cookies).items():
        if not re.fullmatch(r"[\x20-\x7e]*", value):
            raise UsageError(f"The secret in {name} is not one line of printable ASCII.")
    typed = {name: secrets.fill(value) for name, value in settings.login.fields.items()} if settings.login else {}
    proxy = settings.proxy and _proxy(settings.proxy, secrets)
    if proxy and not proxy.startswith(("http://", "https://")):
        raise UsageError("fetch.proxy is not an address that begins with http:// or https://.")
    if proxy and (at := urlsplit(proxy)).password:
        secrets.given |= {unquote(at.password), basic_auth(unquote(at.username or ""), unquote(at.password))}
    ca = settings.ca and _certificates(deployment, settings.ca)
    written = (*settings.headers.items(), *settings.cookies.items(), *settings.params.items())
    keys = {value for name, value in written if is_key(name, value)}  # which may be public, and so written out
    masker = Masker(secrets.given | keys, [*headers, *cookies, *params, *typed])
    public = Credentials(_plain(settings.headers), _plain(settings.cookies), _plain(settings.params))
    return Credentials(headers, cookies, params, typed, proxy, ca, masker, public if settings.has_secrets else None)


def _plain(templates: Mapping[str, str]) -> dict[str, str]:
    return {name: template.strip() for name, template in templates.items() if not REFERENCE.search(template)}


def _proxy(template: str, secrets: Secrets) -> str:
    """A user's name or a password within the address is quoted; a secret that is the whole address is not."""
    credentials, at, host = template.rpartition("@")
    return REFERENCE.sub(lambda one: quote(secrets.fill(one[0]), ""), credentials) + at + secrets.fill(host).strip()


def _certificates(deployment: Deployment, name: str) -> str:
    file = deployment.settings.sites / name
    try:
        ssl.create_default_context(cafile=file)
    except OSError as error:
        raise UsageError(f"fetch.ca: {file} cannot be read as PEM certificates ({error.strerror}).") from None
    return str(file)
