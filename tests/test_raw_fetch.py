import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from zeref import InputError, Memory, RefusedError, ZerefError
from zeref.context.tools import fetching
from zeref.context.tools.raw import raw_tools
from zeref.project.locate import Place
from zeref.project.trust import save_settings

PAGE = "<title>Guide</title><script>hidden()</script><h1>Лимиты</h1><p>Retries &amp; <b>back</b>off</p><![odd one]>"
REDIRECTS = {"/moved": "/page", "/loop": "/loop", "/away": "file:///notes.txt"}


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self.path)
        body = {"/page": PAGE.encode("cp1251"), "/big": b"x" * 3000, "/binary": b"\0\1\2"}.get(self.path, b"")
        self.send_response(302 if self.path in REDIRECTS else 404 if self.path == "/absent" else 200)
        self.send_header("Location", REDIRECTS.get(self.path, "/"))
        self.send_header("Content-Type", "text/html; charset=windows-1251")
        self.send_header("Content-Length", str(len(body) or 100))
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)
            for _ in range(100 if self.path == "/drip" else 0):
                self.wfile.write(b"x")
                time.sleep(0.05)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def tools(memory, *allow):
    save_settings(Place(memory.path), allow=list(allow))
    return {tool.name: tool.call for tool in raw_tools(Place(memory.path))}


def test_only_public_addresses_pass_the_rule():
    four = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255"
    six = "::1 :: fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 2002:a00:1:: 64:ff9b::a00:1 ::10.0.0.1"
    assert not list(filter(fetching.is_public, f"{four} {six}".split()))
    assert all(map(fetching.is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


def test_a_page_is_indexed_as_text_and_not_returned(memory, server):
    call = tools(memory, "fetch", "private-network")
    assert "Retries" not in call["fetch-index"]({"url": f"{server.url}/moved"})
    assert call["search"]({"query": "лимиты", "preview": True}).endswith("\nGuide\nЛимиты\nRetries & backoff\n")


@pytest.mark.parametrize(
    ("privacy", "allow", "reason"),
    [
        ("abstract", ["execute", "private-network"], "--allow fetch"),
        ("abstract", ["fetch"], "private or link-local"),
        ("local-only", ["fetch", "private-network"], "local-only"),
    ],
)
def test_nothing_is_sent_without_permission(tmp_path, server, privacy, allow, reason):
    with pytest.raises(RefusedError, match=reason):
        tools(Memory.init(tmp_path, privacy=privacy), *allow)["fetch-index"]({"url": f"{server.url}/page"})
    assert not server.seen


def test_the_rule_is_applied_at_every_hop(server, monkeypatch):
    verdicts = [True, False]
    monkeypatch.setattr(fetching, "is_public", lambda address: verdicts.pop(0))
    with pytest.raises(RefusedError):
        fetching.fetch(f"{server.url}/moved", allow_private=False)
    assert server.seen == ["/moved"]


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("/loop", "redirects more than"),
        ("/away", "Only http and https"),
        ("/big", "larger than"),
        ("/drip", "took over"),
        ("/binary", "not text"),
        ("/absent", "404"),
        ("/cut short é", "only part"),
    ],
)
def test_a_fetch_is_bounded(server, monkeypatch, path, reason):
    monkeypatch.setattr(fetching, "MAX_BYTES", 2000)
    monkeypatch.setattr(fetching, "SECONDS", 0.5 if path == "/drip" else 30)
    with pytest.raises(ZerefError, match=reason):
        fetching.fetch(server.url + path, allow_private=True)


def test_only_http_urls_without_a_login_are_taken(server):
    for url in ("", "notes.txt", server.url.replace("http", "ftp"), server.url.replace("//", "//me@")):
        with pytest.raises(InputError):
            fetching.fetch(url, allow_private=True)
    assert not server.seen
