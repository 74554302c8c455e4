"""Records arrive whole, and a malformed message harms nothing."""

import json
import math

import numpy as np

from afield.protocol import codec, recording
from afield.protocol.events import FrameEvent, TouchEvent
from afield.protocol.reports import OutputReport
from afield.protocol.requests import StatusRequest
from playing import Playing


def test_what_msgspecs_own_json_would_spoil_arrives_whole():
    printed = OutputReport("a", "print", "half a pair: \udc80")
    assert codec.decode_report(codec.encode(printed)) == printed
    assert codec.printable(printed).text == "half a pair: ?"
    touch = codec.decode(codec.encode(TouchEvent("a.b", [np.float64(2), math.inf])), TouchEvent)
    assert touch.value == [2, math.inf]


def test_a_malformed_reply_is_still_an_answer():
    requests = codec.OpenRequests()
    number = requests.numbered(StatusRequest()).id
    reply = requests.decode(json.dumps({"type": "reply", "id": number, "fps": "fast"}).encode())
    assert (reply.id, "$.fps" in reply.error.message) == (number, True)


def test_an_event_that_a_recorded_show_refused_is_passed_over_with_a_word():
    events = [{"type": "start"}, {"type": "unheard"}, {"type": "transport", "playing": 0}]
    frame, said = recording.RecordedFrame(0.0, events, FrameEvent(0.0)), []
    (transport,) = frame.checked_events(said.append)
    assert transport.playing is False
    assert ["`box`" in str(said[0]), "unheard" in str(said[1])] == [True, True]


MALFORMED = [
    ("exec", {"code": 5}, "Expected `str`, got `int` - at `$.code`"),
    ("write", {}, "missing required field `files`"),
    ("write", {"files": {"a.py": 1}}, "$.files"),
    ("touch", {"address": "a.size", "value": {}}, "$.value"),
    ("touch", {"address": "a.size", "value": "large"}, "large"),
    ("transport", {"x": 2, "speed": math.nan}, "finite"),
    ("window", {"mode": "sideways"}, "$.mode"),
    ("input", {"kind": "wave"}, "$.kind"),
    ("midi", {"port": "p", "message": {"type": "clock"}}, "`at`"),
    ("sound", {"device": "d", "samples": ""}, "channels"),
    ("configure", {"changes": [["duration", 1]]}, "$.changes[0][0]"),
    ("edit", {"files": {}, "assets": []}, "not a request that a client can make"),
    ("\udc80", {}, "there is no request called"),
]


def test_a_malformed_request_is_explained_and_changes_nothing(tmp_path):
    text = "_self.param('size', 1.0)"
    with Playing(tmp_path, {"a.py": text}) as show:
        for kind, fields, words in MALFORMED:
            assert words in show.request(kind, **fields)["error"]["message"], kind
        show.client.socket.sendall(b'[]\n{"type": 3}\n{"type": "start"}\n')
        assert "error" not in show.request("save")
        assert [reply["id"] for reply in show.client.receive(0) if reply["error"]] == [None] * 3
        assert (show.status()["restarts"], show.value("_now.speed")) == (0, 1.0)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.py": text}
