import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arrayaudit.datasets import download
from arrayaudit.datasets.catalogue import PinnedFile
from arrayaudit.errors import CorruptDataError, DataUnavailableError

CONTENT = b"hello\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/hang-up":
            return
        body = {"/good": CONTENT, "/altered": b"jello\n", "/cut": CONTENT[:2]}.get(self.path)
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", len(CONTENT) if body else 0)
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def downloads(monkeypatch, tmp_path):
    monkeypatch.delenv("ARRAYAUDIT_OFFLINE")
    monkeypatch.delenv("ARRAYAUDIT_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "DOWNLOADS", tmp_path / "downloads")
    monkeypatch.setattr(download, "_silent_hosts", set())
    return tmp_path / "downloads"


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.requests = []
        httpd.file = lambda *paths, name="a.mat": PinnedFile(
            name, [f"http://127.0.0.1:{httpd.server_port}/{path}" for path in paths], SHA256
        )
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


def test_a_file_is_downloaded_once_with_a_progress_bar(server, capsys):
    assert download.fetch(server.file("good")).read_bytes() == CONTENT
    assert download.fetch(server.file("good")).read_bytes() == CONTENT
    assert server.requests == ["/good"]
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("path", "cause"), [("gone", "answered 404"), ("altered", "checksum"), ("cut", "broke off")]
)
def test_a_bad_copy_is_not_kept_and_a_mirror_is_tried(server, downloads, path, cause):
    with pytest.raises(DataUnavailableError, match=f"a.mat .*{cause}"):
        download.fetch(server.file(path))
    assert list(downloads.iterdir()) == []
    assert download.fetch(server.file(path, "good")).read_bytes() == CONTENT


def test_a_git_blob_checksum_is_verified(server):
    blob = "ce013625030ba8dba906f756967f9e9ca394464a"  # from `git hash-object`
    good, altered = (server.file(path).urls for path in ("good", "altered"))
    assert download.fetch(PinnedFile("a", good, git_blob_sha1=blob)).read_bytes() == CONTENT
    with pytest.raises(DataUnavailableError, match="checksum"):
        download.fetch(PinnedFile("b", altered, git_blob_sha1=blob))


def test_a_host_that_does_not_answer_is_asked_only_once(server):
    for name in ("a.mat", "b.mat", "c.mat"):
        with pytest.raises(DataUnavailableError, match=f"{name} .*no answer"):
            download.fetch(server.file("hang-up", name=name))
    assert server.requests == ["/hang-up"]


def test_a_silent_host_times_out(monkeypatch):
    monkeypatch.setattr(download, "READ_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a"
        with pytest.raises(DataUnavailableError, match="no answer"):
            download.fetch(PinnedFile("a", [url], SHA256))


def test_the_given_folder_is_used_and_never_changed(server, monkeypatch, tmp_path):
    monkeypatch.setenv("ARRAYAUDIT_DATA", str(tmp_path))
    (tmp_path / "a.mat").write_bytes(CONTENT)
    assert download.fetch(server.file("good")) == tmp_path / "a.mat"
    (tmp_path / "a.mat").write_bytes(b"damaged")
    with pytest.raises(CorruptDataError, match=r"a\.mat"):
        download.fetch(server.file("good"))
    assert (tmp_path / "a.mat").read_bytes() == b"damaged"
    assert server.requests == []
