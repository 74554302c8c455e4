"""In the MIDI worker: what RtMidi leaves undone on JACK.

It does not notice that the server has gone, nor that a connection has been refused. And it returns
before a connection takes effect, so the first messages are lost.
"""

import ctypes.util
import os
import time

from afield.errors import Error

_NO_START_SERVER = 1
_POLL_SECONDS = 0.002
_END = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: os._exit(1))


class Jack:
    """While it is open, this process ends with the server."""

    def __init__(self) -> None:
        self._jack = jack = ctypes.CDLL(ctypes.util.find_library("jack"))
        jack.jack_client_open.restype = jack.jack_port_by_name.restype = ctypes.c_void_p
        self._client = ctypes.c_void_p(
            jack.jack_client_open(b"afield watch", _NO_START_SERVER, None)
        )
        if not self._client:
            raise Error("no JACK server is running")
        jack.jack_on_shutdown(self._client, _END, None)
        jack.jack_activate(self._client)

    def connect(self, ours: str, theirs: str, inward: bool) -> None:
        """Returns once messages pass, or `theirs` has gone."""
        jack, ends = self._jack, (theirs, ours) if inward else (ours, theirs)
        if jack.jack_connect(self._client, *(name.encode() for name in ends)):
            raise Error("JACK refuses to connect it, as it does until its program has started")
        while self._port(theirs) and (port := self._port(ours)):
            if jack.jack_port_connected(port):
                return
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        self._jack.jack_client_close(self._client)

    def _port(self, name: str) -> ctypes.c_void_p:
        return ctypes.c_void_p(self._jack.jack_port_by_name(self._client, name.encode()))
