"""A feed that is a file in the deployment."""

from pathlib import Path
from urllib.parse import unquote

from teiten.config.address import FILE
from teiten.errors import BodyTooLargeError
from teiten.model import Response
from teiten.net.errors import RefusedError, RequestError
from teiten.page.feed.packing import BLOCK, kept_small


def file_response(root: Path, url: str) -> Response:
    """Hidden folders and files hold the deployment's secrets and stores."""
    name = unquote(url.removeprefix(FILE))
    try:
        file, root = (root / name).resolve(), root.resolve()
        if not file.is_relative_to(root):
            raise RefusedError(f"it leads out of the deployment's folder, {root}")
        if any(part.startswith(".") for part in file.relative_to(root).parts):
            raise RefusedError("a feed cannot be a hidden file, or lie in a hidden folder")
        if not file.is_file():
            raise RequestError(f"there is no file {file}")
        with file.open("rb") as stream:
            before = file.stat()
            content = kept_small(iter(lambda: stream.read(BLOCK), b""))
        if (before.st_size, before.st_mtime_ns) != ((after := file.stat()).st_size, after.st_mtime_ns):
            raise RequestError("the file was being written while it was read")
    except (OSError, RuntimeError) as error:  # the second for links that go round in a circle
        raise RequestError(f"the file cannot be read: {getattr(error, 'strerror', error)}") from None
    except BodyTooLargeError as error:
        raise RefusedError(str(error)) from None
    return Response(url, 200, "OK", {"content-type": "application/octet-stream"}, content, content)
