"""Streams going out to Debian's ffmpeg and coming in from it, and the frames that outputs get."""

import select
import socket
import tomllib
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

import afield
from afield import _engine
from afield.api import notices
from afield.control import osc_out
from afield.errors import Error
from afield.media import camera
from afield.media.network import outputs
from afield.sheet import parse_settings
from peers import ffmpeg_watching, free_tcp_port, peer, pump_until
from playing import Playing
from playing import afield as run_afield
from set_rig import free_port
from staging import stages
from support import ROOT

#: From the top left, as it is read: straight colours with their alpha.
QUARTERS = np.array([[(255, 0, 0, 255), (0, 200, 50, 255)], [(40, 80, 255, 128), (0, 0, 0, 0)]])
CARD = f"""import numpy as np
card = np.uint8({QUARTERS[::-1].tolist()}).repeat(24, 0).repeat(32, 1)
picture(card).show(blend="alpha")"""


def over_black(rgba):
    return rgba[..., :3] * (rgba[..., 3:] / 255)


def quarters(frame):
    height, width = frame.shape[:2]
    return frame[height // 4 :: height // 2, width // 4 :: width // 2].astype(int)


def shows_card(frames):
    return frames and abs(quarters(frames[-1][1]) - over_black(QUARTERS)).max() <= 4


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "_RETRY_SECONDS", 0.1)
    monkeypatch.setattr(camera, "_RETRY_SECONDS", 0.1)
    with stages(tmp_path) as open_sheet:
        yield lambda code, toml="", **more: open_sheet({"a.py": code}, toml, size=(64, 48), **more)


def taken(canvas, coding, size, part=(0, 0, 1, 1)):
    outlet = _engine.Outlet(coding, size, part)
    room = np.zeros(outlet.bytes, np.uint8)
    assert outlet.begin(canvas)
    canvas._finish()
    assert outlet.collect() and outlet.take(room) and not outlet.take(room)
    return room.reshape(size[1] * (3 if coding == "nv12" else 2) // 2, -1).astype(int)


def test_frames_are_fitted_and_coded_as_the_standards_say(sheet):
    canvas = sheet(CARD).stage.canvas
    straight = taken(canvas, "rgba", (64, 48)).reshape(48, 64, 4)
    assert abs(straight - QUARTERS.repeat(24, 0).repeat(32, 1)).max() <= 1
    barred = taken(canvas, "rgbx", (16, 12), (0, 0, 0.5, 1)).reshape(12, 16, 4)
    assert (barred[..., 3] == 255).all() and not barred[:, [*range(4), *range(12, 16)], :3].any()
    assert abs(barred[:, 4:12, :3] - over_black(QUARTERS[:, :1]).repeat(6, 0)).max() <= 1

    canvas = sheet("gradient().show()").stage.canvas
    # The first is not whole words wide, and the second is read with no scaling.
    for width, height in [(62, 46), (64, 48)]:
        rgb = taken(canvas, "rgbx", (width, height)).reshape(height, width, 4)[..., :3] / 255
        coded, luma = taken(canvas, "nv12", (width, height)), rgb @ (0.2126, 0.7152, 0.0722)
        assert abs(coded[:height, :width] - (16 + 219 * luma)).max() <= 0.51
        for first, chroma in enumerate(
            [(rgb[..., 2] - luma) / 1.8556, (rgb[..., 0] - luma) / 1.5748]
        ):
            sited = (chroma[::2, ::2] + chroma[1::2, ::2]) / 2
            assert abs(coded[height:, first:width:2] - (128 + 224 * sited))[:, 1:-1].max() <= 1


def test_a_scaled_frame_has_the_mean_of_what_each_pixel_covers(sheet):
    noise = "np.random.default_rng(1).integers(0, 256, (48, 64, 3), 'u1')"
    show = sheet(f"import numpy as np\npicture({noise}).show()")
    drawn = show.pixels()[..., :3]
    for width, height in [(40, 30), (8, 6)]:
        fine = drawn.repeat(height, 0).repeat(width, 1).reshape(height, 48, width, 64, 3)
        got = taken(show.stage.canvas, "rgbx", (width, height)).reshape(height, width, 4)
        assert abs(got[..., :3] - fine.mean((1, 3))).max() <= 0.51
    doubled = taken(show.stage.canvas, "rgbx", (128, 96)).reshape(96, 128, 4)
    assert abs(doubled[0, 1:-1:2, :3] - (0.75 * drawn[0, :-1] + 0.25 * drawn[0, 1:])).max() <= 0.51


def test_a_show_streams_its_picture_and_its_edits_and_on_pause_too(tmp_path):
    url = f"udp://127.0.0.1:{free_port()}"
    files = {"a.py": CARD, "sheet.toml": f'[[outputs]]\nstream = "{url}"\nfps = 10'}
    with Playing(tmp_path, files) as show:
        show.until(lambda: show.request("inputs")["reached"] == {url: True})
        show.request("transport", playing=False)
        with ffmpeg_watching((64, 48), "-i", url) as frames:
            show.until(lambda: shows_card(frames))
            show.save("a.py", "solid(1, 1, 0).show()")
            show.until(lambda: abs(frames[-1][1] - (255, 255, 0)).max() <= 4)
        assert "warning" not in show.terminal


@pytest.mark.parametrize("scheme", ["tcp", "rtmp", "rtsp"])
def test_a_receiver_that_is_absent_or_goes_gets_one_message_and_is_joined(sheet, scheme):
    place = f"{scheme}://127.0.0.1:{free_tcp_port()}"
    url = place if scheme == "tcp" else f"{place}/live/secret"
    listen = ("-rtsp_flags", "listen") if scheme == "rtsp" else ("-listen", 1)
    show = sheet(CARD, f'[[outputs]]\nstream = "{url}"\nsize = [128, 96]')
    pump_until(show, lambda: show.told("output"))
    for _ in range(1 + (scheme == "tcp")):
        with ffmpeg_watching((128, 96), *listen, "-i", url) as frames:
            pump_until(show, lambda: shows_card(frames))
        pump_until(show, lambda: not show.stage.live_set.network.reached[url])
    told = f"the stream to {place} cannot start (Connection refused): trying again"
    assert show.output("warning") == [told]


def test_a_receiver_that_never_answers_holds_up_no_frame(sheet):
    """FFmpeg waits for RTMP's handshake with Python's lock held."""
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"rtmp://127.0.0.1:{mute.getsockname()[1]}/a/b"
        show = sheet(CARD, f'[[outputs]]\nstream = "{url}"')
        pump_until(show, lambda: True)
        mute.settimeout(60)
        with mute.accept()[0] as connection:
            connection.settimeout(60)
            assert connection.recv(1) == b"\3"
            show.frames(3)
            show.configure("")
            pump_until(show, lambda: True)
            while connection.recv(4096):  # until the output has gone
                pass
    assert not show.output("warning")


def test_a_stream_is_a_picture_that_comes_and_goes(sheet):
    url = f"tcp://127.0.0.1:{free_tcp_port()}"
    show = sheet(f'video = videoFromStream("{url}")\npicture("{url}").show(fit="stretch")')
    video = show.names["video"]
    pump_until(show, lambda: show.told("output"))
    assert show.output("warning") == [
        f"cannot read the stream {url} (Connection refused): waiting for it"
    ]
    assert not video.read().any()
    for colour, size in [((200, 40, 90), (48, 32)), ((0, 90, 250), (80, 64))]:
        card = "color=0x{:02x}{:02x}{:02x}:{}x{}:10,drawbox=h=8:c=white:t=fill".format(
            *colour, *size
        )
        coded = ("-c:v", "libx264", "-tune", "zerolatency", "-threads", 1, "-f", "mpegts")
        with peer("ffmpeg", "-re", "-f", "lavfi", "-i", card, *coded, f"{url}?listen"):
            pump_until(show, lambda: video.available and video.width == size[0])  # noqa: B023
            assert video.height == size[1]
            assert abs(show.pixels()[-1, 0, :3].astype(int) - colour).max() <= 4
            assert show.pixels()[0, 0].min() > 245
        pump_until(show, lambda: not video.available and show.told("output"))
        assert show.pixels()[0, 0].min() > 245
    assert all(it.startswith(f"cannot read the stream {url}") for it in show.output("warning"))


def test_a_source_that_has_waited_out_its_time_listens_again_at_once(sheet, monkeypatch):
    """Or a sender that came meanwhile would be refused."""

    class Listening(camera.LiveSource):
        def _read(self):
            clock.now += 3600
            if clock.now > 3600:
                self._closing.wait()

    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(camera, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(camera, "_RETRY_SECONDS", 3600)
    show = sheet("")
    with closing(Listening("the port")):
        pump_until(show, lambda: clock.now > 3600 and show.told("output"))
    notices.notice("the port", "one that is opened again is missed again")
    show.frame()
    assert len(show.output("warning")) == 2


def test_nothing_is_sent_or_opened_by_a_render_check_the_cue_or_the_standby(tmp_path):
    with (
        socket.socket(type=socket.SOCK_DGRAM) as ear,
        socket.create_server(("127.0.0.1", 0)) as mixer,
    ):
        mixer.settimeout(60)
        ear.bind(("127.0.0.1", 0))
        port = ear.getsockname()[1]
        code = "solid(1).show()\nsendOsc('/from', _cue, __import__('os').getpid())\n"
        toml = f'osc.to = ["127.0.0.1", {port}]\n[[outputs]]\nstream = "udp://127.0.0.1:{port}"\n'
        (tmp_path / "a.py").write_text(code)
        (tmp_path / "sheet.toml").write_text(toml)
        for command in (["check"], ["render", "--size", "16x16", "-o", tmp_path / "out/a.png"]):
            done = run_afield(command[0], tmp_path, *command[1:])
            assert done.returncode == 0, done.stderr
        ear.setblocking(False)
        with pytest.raises(BlockingIOError):
            ear.recv(2048)

        url = f"tcp://127.0.0.1:{mixer.getsockname()[1]}"
        toml = f'{toml.partition("[[")[0]}edits.cue = true\n[[outputs]]\nstream = "{url}"\nfps = 1'
        with Playing(tmp_path, {"sheet.toml": toml}) as show, mixer.accept()[0]:
            show.save("a.py", f"{code}edited = True")
            show.until(lambda: show.value("edited"))
            show.run("sendOsc('/end')")
            ear.settimeout(60)
            heard = list(iter(lambda: ear.recv(2048), b"/end\0\0\0\0,\0\0\0"))
            pid = show.value("__import__('os').getpid()")
            assert not select.select([mixer], [], [], 0)[0]
        assert heard == [b"/from\0\0\0,Fi\0" + pid.to_bytes(4)] * 2


def test_mistakes_in_addresses_and_outputs_are_named():
    for url in ("a.mp4", "file:///a.mp4", "udp://127.0.0.1", "tcp://[::1:5", 5):
        with pytest.raises(afield.ArgumentError, match="not a stream's address"):
            afield.videoFromStream(url)
    for keys, cause in [
        ('stream = "out.mp4"', "starts with one of udp://"),
        ('stream = "udp://127.0.0.1:99999"', "a host and a port"),
        ('NDI = "a"', 'an "ndi" or a "stream": did you mean "ndi"'),
        ('ndi = " "', "a name of 1 to 40 bytes"),
        ('ndi = "a"\nsize = [65, 48]', "an even number"),
        ('ndi = "a"\nmonitor = 1', "both monitor and ndi"),
        ('ndi = "a"\n[[outputs]]\nndi = "a"', "where an earlier one does"),
    ]:
        with pytest.raises(Error, match=cause):
            parse_settings(f"[[outputs]]\n{keys}")
    (warning,) = parse_settings('[[outputs]]\nstream = "udp://127.0.0.1:9"\nalpha = true')[1]
    assert "alpha is unknown" in str(warning)


def test_slips_in_where_osc_goes_are_explained():
    for to, advice in [
        ('"desk.local:9001"', r'write \["desk.local", 9001\]'),
        ("9001", r'write \["127.0.0.1", 9001\]'),
        ('[["a", 1], ["b", 2]]', "give sendOsc its own to="),
    ]:
        with pytest.raises(Error, match=advice):
            parse_settings(f"osc.to = {to}")
    (warning,) = parse_settings('osc = { port = 9000, to = ["localhost", 9000] }')[1]
    assert "where afield itself listens" in str(warning)
    for fine in ('to = ["127.0.0.1", 9000]', 'port = 9000, to = ["tablet", 9000]'):
        assert not parse_settings(f"osc = {{ {fine} }}")[1]


def test_slips_in_a_source_are_not_taken_for_files_or_names(sheet):
    for address in ("127.0.0.1:5002", "udp:127.0.0.1:5002"):
        with pytest.raises(afield.ArgumentError, match="not a stream's address"):
            afield.picture(address)
    code = 'picture("NDI:cam")\npicture("ndi://cam")\nvideoFromNdi("ndi:cam")'
    told = sheet(code, mode="replay").output("warning")
    assert told and all('source "cam"' in it for it in told)


def test_a_peer_that_was_missed_is_announced_once(sheet):
    show = sheet("")
    notices.mended("peer", "it was never missed")
    notices.notice("peer", "it has gone")
    for _ in range(2):
        notices.mended("peer", "it is back")
    show.frames(2)
    assert show.output() == ["it is back"]


def test_rare_osc_to_an_absent_peer_warns_once_and_is_not_taken_for_a_return(sheet, monkeypatch):
    show, port, clock = sheet(""), free_port(), SimpleNamespace(now=1.0)
    monkeypatch.setattr(osc_out, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def send_and_wait():
        desk.send(b"/a\0\0,\0\0\0")
        for _ in range(2):
            clock.now += 4
            desk.check()
        show.frame()

    with closing(osc_out.OscDestination("127.0.0.1", port)) as desk:
        desk.settle()
        for _ in range(3):
            send_and_wait()
        assert len(show.output("warning")) == 1 and not show.output()
        with socket.socket(type=socket.SOCK_DGRAM) as ear:
            ear.bind(("127.0.0.1", port))
            send_and_wait()
        assert not desk.absent and show.output() == [f"OSC to {desk.name} is going out again"]


def test_the_stored_keys_are_still_read():
    text = (ROOT / "tests/samples/sheet-format-1-rig.toml").read_text()
    assert parse_settings(text) == (tomllib.loads(text), [])
