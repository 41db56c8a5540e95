"""Where the server that hosts the pages is reached."""

from urllib.parse import urlsplit


def direct_url(host: str, port: int, base_url: str) -> str:
    """With no proxy between. Airflow serves under the path of its `base_url` there too."""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{urlsplit(base_url).path.rstrip('/')}"
