"""What `teiten extract` does: the product on each saved page, with no rules."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from teiten.authoring.preview.saved_page import saved_page
from teiten.errors import UsageError
from teiten.extract.auto import FIELDS, product
from teiten.model import storable
from teiten.output.listing import Listing, Row


def extract_products(files: Sequence[str], on_unreadable: Callable[[UsageError], None]) -> Listing:
    """A file that cannot be read keeps its row, so that rows and files still line up."""

    def rows() -> Iterator[Row]:
        for file in files:
            try:
                fields = product(saved_page(Path(file)))
            except UsageError as error:
                on_unreadable(error)
                fields = dict.fromkeys(FIELDS)
            yield {"file": storable(file), "fields": fields}

    return Listing(["file", *FIELDS], rows(), types={"price": "price", "in_stock": "stock"})
