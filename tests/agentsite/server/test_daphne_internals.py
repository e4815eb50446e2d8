"""Pins the private parts of Daphne and Twisted that the server uses. api/test_connections.py tests their effect."""

import inspect
import subprocess
import sys

import pytest
from twisted.internet.abstract import FileDescriptor
from twisted.web import http

from tests.support.site import clean_environment


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (http.HTTPChannel.lineReceived, "self._command"),
        (http.HTTPChannel.lineReceived, "self._path"),
        (http.Request, "self._parsePOSTFormSubmission"),
        (http.Request.connectionLost, "self._disconnected = True"),
        (FileDescriptor.write, "self._tempDataLen += len(data)"),
        (FileDescriptor.doWrite, "self.dataBuffer"),
    ],
)
def test_twisted_still_has_what_the_body_limits_and_back_pressure_read(owner, name):
    assert name in inspect.getsource(owner)


def test_daphne_still_looks_its_request_class_up_by_name():
    """In a process of its own, since importing Daphne's server installs a reactor."""
    code = "import inspect, daphne.http_protocol as p; print(inspect.getsource(p.HTTPFactory.buildProtocol))"
    source = subprocess.check_output([sys.executable, "-c", code], env=clean_environment(), text=True)
    assert "requestFactory = WebRequest" in source
