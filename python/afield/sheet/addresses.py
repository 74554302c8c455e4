"""The addresses of streams and OSC: which there may be, and how they are shown."""

from collections.abc import Collection
from urllib.parse import urlsplit

#: What a stream goes out in, by the start of its address.
CONTAINERS = {"udp": "mpegts", "tcp": "mpegts", "rtmp": "flv", "rtmps": "flv", "rtsp": "rtsp"}
#: What one may come in by.
READABLE = (*CONTAINERS, "http", "https")
#: Where a sheet listens for OSC, unless it says otherwise.
OSC_HOST, OSC_PORT = "127.0.0.1", 9000


def address_advice(url: str, schemes: Collection[str]) -> str | None:
    """What is wrong with it, if anything."""
    scheme, _, _ = url.partition("://")
    if scheme not in schemes or "://" not in url:
        return f"it starts with one of {', '.join(f'{it}://' for it in schemes)}"
    try:
        parts = urlsplit(url)
        whole = parts.hostname and (parts.port or scheme not in ("udp", "tcp"))
    except ValueError:
        whole = False
    if not whole or not url.isprintable() or " " in url:
        return f"it has a host and a port and no spaces, as in {scheme}://127.0.0.1:5000"
    return None


def shown_address(url: str) -> str:
    """Without its password and its path, which holds a service's secret key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
