"""The pages without Airflow: on a loopback server, for users whom a test makes up."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

import requests
import uvicorn
from fastapi import FastAPI, HTTPException, Request

from teiten.web.app import create_app
from tests.airflow.running import free_port, wait_for


@dataclass
class Person:
    name: str
    edits: bool = True
    sites: set | None = None  # by default all
    rereads: list = field(default_factory=list)

    def visible(self, sites):
        return {site for site in sites if self.sites is None or site in self.sites}

    def changeable(self, sites):
        return self.visible(sites) if self.edits else set()

    def may_add_sites(self):
        return self.edits and self.sites is None

    def reread(self, site, days):
        self.rereads.append((site.name, list(days)))


class Hosted:
    """`url` is the plugin's root. A browser signs in with the cookie `who`."""

    def __init__(self, url, people):
        self.url, self.people = url, people

    def get(self, path, who="aki", **query):
        return self.send("GET", path, who, params=query)

    def post(self, path, who="aki", **form):
        return self.send("POST", path, who, data=form)

    def send(self, method, path, who="aki", origin=None, **options):
        with requests.Session() as session:
            session.trust_env = False
            session.headers["Origin"] = origin or self.url.removesuffix("/teiten/")
            session.cookies.update({"who": who} if who else {})
            return session.request(method, self.url + path, timeout=60, **options)


@contextmanager
def hosted(deployment):
    """aki may do anything, viewer may only look, and stranger may see no site."""
    people = {
        "aki": Person("aki"),
        "viewer": Person("viewer", edits=False),
        "stranger": Person("stranger", sites=set()),
    }

    def identify(request: Request):
        if request.cookies.get("who") not in people:
            raise HTTPException(401, "Not authenticated")
        return people[request.cookies["who"]]

    outer, port = FastAPI(), free_port()
    outer.mount("/teiten", create_app(deployment, identify))
    server = uvicorn.Server(uvicorn.Config(outer, host="127.0.0.1", port=port, log_config=None, ws="none"))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    wait_for(lambda: server.started, "the web server")
    try:
        yield Hosted(f"http://127.0.0.1:{port}/teiten/", people)
    finally:
        server.should_exit = True
        thread.join()
