"""Fetching a page as text. Each hop's address is checked, and the connection goes to that address, with no proxy."""

import http.client
import ipaddress
import socket
import ssl
import threading
import time
from contextlib import closing, suppress
from urllib.parse import quote, urljoin, urlsplit

from zeref import __version__
from zeref.model.errors import InputError, RefusedError, ZerefError
from zeref.text.encoding import decode

MAX_BYTES = 8 << 20
MAX_REDIRECTS = 5
SECONDS = 30.0
_PORTS = {"http": 80, "https": 443}


def is_public(address: str) -> bool:
    """False for private, loopback, link-local, reserved and multicast addresses, also when IPv6 carries them."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in ipaddress.ip_network("64:ff9b::/96") else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def fetch(url: str, *, allow_private: bool) -> str:
    deadline = time.monotonic() + SECONDS
    try:
        for _ in range(MAX_REDIRECTS + 1):
            response, body = _get(url, allow_private, deadline)
            if response.status not in (301, 302, 303, 307, 308):
                return _text(response, body)
            url = urljoin(url, response.headers.get("Location", ""))
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = f"it took over {SECONDS:g} s" if time.monotonic() >= deadline else type(error).__name__
        raise ZerefError(f"The fetch failed: {cause}.", "Check the URL, and that its server is up.") from None
    raise ZerefError(f"The page redirects more than {MAX_REDIRECTS} times.", "Give its final URL.")


def _get(url: str, allow_private: bool, deadline: float) -> tuple[http.client.HTTPResponse, bytes]:
    parts = urlsplit(url.strip())
    if parts.scheme not in _PORTS or not parts.hostname or parts.username is not None:
        raise InputError("Only http and https URLs without a login are fetched.", "Write https://host/path.")
    host, port = parts.hostname, parts.port or _PORTS[parts.scheme]
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not allow_private and not all(map(is_public, addresses)):
        raise RefusedError(
            "The URL leads to a private or link-local address.",
            "A person can allow that with `zeref trust --allow private-network`.",
        )
    with closing(http.client.HTTPConnection(host, port)) as connection:
        connection.default_port = _PORTS[parts.scheme]
        connection.sock = _connect(addresses, port, deadline)
        with connection.sock.dup() as line:  # A timeout bounds only each read, so a slow drip is cut off from outside.
            timer = threading.Timer(deadline - time.monotonic(), line.shutdown, [socket.SHUT_RDWR])
            timer.start()
            try:
                if parts.scheme == "https":
                    connection.sock = ssl.create_default_context().wrap_socket(connection.sock, server_hostname=host)
                target = quote((parts.path or "/") + (parts.query and f"?{parts.query}"), safe="%/?=&:@!$'()*+,;~")
                connection.request("GET", target, headers={"User-Agent": f"zeref/{__version__}"})
                with connection.getresponse() as response:
                    body = response.read(MAX_BYTES + 1)
            finally:
                timer.cancel()
    if time.monotonic() >= deadline:
        raise TimeoutError
    return response, body


def _connect(addresses: list[str], port: int, deadline: float) -> socket.socket:
    for address in addresses:
        with suppress(OSError):
            connected = socket.create_connection((address, port), (deadline - time.monotonic()) / len(addresses))
            connected.settimeout(SECONDS)
            return connected
    raise ConnectionError


def _text(response: http.client.HTTPResponse, body: bytes) -> str:
    if response.status // 100 != 2:
        raise ZerefError(f"The server answered with status {response.status}.", "Check the URL.")
    if len(body) > MAX_BYTES:
        raise ZerefError(f"The page is larger than {MAX_BYTES:,} bytes.", "Download it, and index the part you need.")
    if response.length:
        raise ZerefError("The server sent only part of the page.", "Try again.")
    from charset_normalizer.utils import any_specified_encoding

    with suppress(LookupError, UnicodeError):  # A page may declare an encoding that does not exist, or is not its own.
        if declared := response.headers.get_content_charset() or any_specified_encoding(body):
            body = body.decode(declared).encode()
    text = decode(body)
    if text is None:
        raise ZerefError("The page is not text.", "Fetch an HTML or plain-text version.")
    return _visible_text(text) if "html" in response.headers.get_content_type() else text


def _visible_text(html: str) -> str:
    from inscriptis import get_text
    from inscriptis.css_profiles import STRICT_CSS_PROFILE
    from inscriptis.model.config import ParserConfig

    shown, hidden = STRICT_CSS_PROFILE["div"], STRICT_CSS_PROFILE["script"]
    styles = STRICT_CSS_PROFILE | {"head": shown, "title": shown, "svg": hidden, "template": hidden}
    lines = get_text(html, ParserConfig(css=styles)).splitlines()
    return "\n".join(line.rstrip() for line in lines if line.strip())
