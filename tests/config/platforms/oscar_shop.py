"""The smallest django-oscar project, with Oscar's own views and templates. As a script, it serves in its folder."""

import json
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple
from wsgiref.simple_server import make_server

# With Whoosh, Haystack gets a short last page right only if its length divides the number of products before it.
PER_PAGE = 4
urlpatterns = []


class Product(NamedTuple):
    """One with no price has no stock record. A child names its parent's UPC, and comes after it."""

    upc: str
    title: str
    price: str | None = None
    stock: int = 0
    parent: str | None = None


class OscarShop:
    """Django's settings last as long as a process, so the shop has one of its own."""

    def __init__(self, folder):
        self.log, self.requests = folder / "server.log", folder / "requests.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, __file__],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def sell(self, products):
        """Makes these the whole catalogue, and forgets what was asked. A product that stays keeps its address."""
        print(json.dumps(products), file=self.process.stdin, flush=True)
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.log.read_text()
        self.requests.write_text("")

    def asked(self):
        return self.requests.read_text().splitlines()


def set_up(folder):
    import django
    import oscar
    from django.apps import apps
    from django.conf import settings
    from django.core.management import call_command
    from django.urls import include, path
    from oscar import defaults

    templates = {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "oscar.apps.search.context_processors.search_form",
                "oscar.core.context_processors.metadata",
            ]
        },
    }
    own = {
        "SECRET_KEY": "for tests",
        "ALLOWED_HOSTS": ["127.0.0.1"],
        "SITE_ID": 1,
        "ROOT_URLCONF": __name__,
        "INSTALLED_APPS": [*oscar.INSTALLED_APPS, "sorl.thumbnail"],
        "MIDDLEWARE": [
            "django.middleware.common.CommonMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "oscar.apps.basket.middleware.BasketMiddleware",
        ],
        "TEMPLATES": [templates],
        "DATABASES": {
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": folder / "shop.db",
                "OPTIONS": {"init_command": "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY"},
            }
        },
        # Oscar's lists come from the search index, and Haystack's simple backend can neither filter nor page.
        "HAYSTACK_CONNECTIONS": {
            "default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": str(folder / "index")}
        },
        "HAYSTACK_SIGNAL_PROCESSOR": "haystack.signals.BaseSignalProcessor",
        "STATIC_URL": "/static/",
        "MEDIA_URL": "/media/",
        "MEDIA_ROOT": str(folder / "media"),
        "OSCAR_PRODUCTS_PER_PAGE": PER_PAGE,
        "LOGGING_CONFIG": None,  # errors then go to stderr
    }
    (folder / "media").mkdir()
    settings.configure(**{name: value for name, value in vars(defaults).items() if name.isupper()} | own)
    django.setup()
    # Tables made straight from the models take a small part of the migrations' time.
    settings.MIGRATION_MODULES = {app.label: None for app in apps.get_app_configs()}
    call_command("migrate", run_syncdb=True, verbosity=0)
    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))


def store(products):
    from django.apps import apps
    from django.core.management import call_command

    kind, _ = apps.get_model("catalogue.ProductClass").objects.get_or_create(name="Pottery")
    partner, _ = apps.get_model("partner.Partner").objects.get_or_create(name="Kiln")
    category = apps.get_model("catalogue.Category")
    shelf = category.objects.first() or category.objects.create(name="Tableware", path="0001", depth=1)
    stored = apps.get_model("catalogue.Product").objects
    stored.exclude(upc__in=[one.upc for one in products]).delete()
    parents = {one.parent for one in products}
    for one in products:
        if one.parent:
            values = {"structure": "child", "parent": stored.get(upc=one.parent)}
        else:
            values = {"structure": "parent" if one.upc in parents else "standalone", "product_class": kind}
        product, _ = stored.update_or_create(upc=one.upc, defaults={"title": one.title, **values})
        if not one.parent:
            product.categories.add(shelf)
        if one.price:
            record = {"price": one.price, "num_in_stock": one.stock}
            product.stockrecords.update_or_create(partner=partner, partner_sku=one.upc, defaults=record)
    call_command("rebuild_index", interactive=False, verbosity=0)


def serve(folder):
    """Takes a catalogue on each line of stdin, and answers with its address once that is on sale."""
    from django.core.handlers.wsgi import WSGIHandler

    set_up(folder)
    django = WSGIHandler()

    def noted(request, respond):
        with (folder / "requests.log").open("a") as log:
            print(f"{request['PATH_INFO']}?{request['QUERY_STRING']}".rstrip("?"), file=log)
        return django(request, respond)

    server = make_server("127.0.0.1", 0, noted)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for line in sys.stdin:
        store([Product(*one) for one in json.loads(line)])
        print(f"http://127.0.0.1:{server.server_port}", flush=True)


if __name__ == "__main__":
    serve(Path.cwd())
