"""HTTPS with a home network's own authority."""

import ssl
import sys
from contextlib import closing, contextmanager

import pytest
import trustme
from hosts.paperless_server import PaperlessServer

from docman.errors import HostError
from docman.hosts import open_host


@pytest.fixture
def authority(monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PAPERLESS_TOKEN", PaperlessServer.token)
    return trustme.CA()


def count_documents(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with PaperlessServer(tls=context) as server:
        server.add_document("a", "text")
        with closing(open_host("paperless", server.url, None, timeout=30, retries=0)) as host:
            return len(list(host.entries()))


def test_an_unknown_authority_is_refused(authority):
    with pytest.raises(HostError, match="certificate"):
        count_documents(authority)


def test_an_authority_in_a_named_file(authority, monkeypatch):
    with authority.cert_pem.tempfile() as file:
        monkeypatch.setenv("SSL_CERT_FILE", file)
        assert count_documents(authority) == 1


def test_an_authority_that_only_the_keychain_of_macos_knows(authority, monkeypatch):
    @contextmanager
    def ask_the_keychain(context):  # stands in for truststore's call to the system; OpenSSL's files lack it
        authority.configure_trust(context)
        yield

    monkeypatch.setattr(sys.modules["truststore._api"], "_configure_context", ask_the_keychain)
    assert count_documents(authority) == 1
