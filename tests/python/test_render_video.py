"""Video, read back with PyAV."""

import signal
import wave
from fractions import Fraction

import av
import numpy as np
import pytest

from afield.render.plan import Plan
from afield.render.video import encode, frame_rate
from rendering import CLOCK, FEEDBACK, flat, read_sequence, read_video, render, try_render

COLOURS = np.uint8([[255, 0, 0, 255], [0, 200, 0, 255], [30, 60, 220, 255], [128, 128, 128, 255]])


def bars(width=64, height=16):
    return np.ascontiguousarray(
        np.broadcast_to(COLOURS[np.arange(width) * 4 // width], (height, width, 4))
    )


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "h264"), ("a.mov", "prores")])
def test_colour_is_converted_as_it_is_tagged(tmp_path, name, codec):
    plan = Plan(tmp_path / name, fps=25)
    picture = bars() if plan.bits == 8 else bars().astype("uint16") * 257
    encode(plan, [picture] * 3, plan.out)
    with av.open(plan.out) as container:
        context = container.streams.video[0].codec_context
        frames = list(container.decode(video=0))
        assert (context.name, len(frames), container.streams.video[0].base_rate) == (codec, 3, 25)
        tags = context.colorspace, context.color_primaries, context.color_trc, context.color_range
        assert tags == (1, 1, 13, 1)
    luma = frames[0].reformat(format="yuv444p").to_ndarray()[0, 8, 8::16]
    np.testing.assert_allclose(
        luma, 16 + COLOURS[:, :3] @ [0.2126, 0.7152, 0.0722] * 219 / 255, atol=1.5
    )


def test_a_gif_has_its_colours_and_its_length(tmp_path):
    plan = Plan(tmp_path / "a.gif", fps=20)
    encode(plan, [bars(), bars()[:, ::-1].copy()] * 2, plan.out)
    assert np.array_equal(read_video(plan.out), [bars(), bars()[:, ::-1]] * 2)
    with av.open(plan.out) as container:
        assert container.duration == 200_000


def test_television_rates_are_exact():
    assert [frame_rate(fps) for fps in (29.97, 23.98, 30, 12.5, 0.002)] == [
        Fraction(30000, 1001),
        Fraction(24000, 1001),
        30,
        Fraction(25, 2),
        Fraction(1, 500),
    ]


def test_ffv1_is_lossless_at_any_size_and_lasts_as_long_as_the_sheet(tmp_path):
    files = {**FEEDBACK, "sheet.toml": "duration = 0.1"}
    frames = read_sequence(render(tmp_path, files, "f%d.png", "--size", "101x77"))
    assert len(frames) == 6
    assert np.array_equal(read_video(render(tmp_path, files, "a.mkv", "--size", "101x77")), frames)


def test_prores_keeps_alpha(tmp_path):
    out = render(
        tmp_path, flat(0.8, 0.4, 0.0, 0.25), "a.mov", "--alpha", "--frames", 1, "--size", "33x17"
    )
    frames = read_video(out)
    assert frames.shape == (1, 17, 33, 4)
    np.testing.assert_allclose(frames[0, 8, 8], [204, 102, 0, 64], atol=2)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_the_sheets_sound_is_in_the_video_from_the_start_time(tmp_path, name):
    seconds = np.arange(96_000) / 48_000
    tone = np.sin(2 * np.pi * np.where(seconds < 1, 300, 1000) * seconds)
    (tmp_path / "sheet").mkdir()
    with wave.open(str(tmp_path / "sheet" / "tone.wav"), "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        file.writeframes((tone * 16_000).astype("int16").tobytes())
    files = {**CLOCK, "a.py": "sound = soundFromFile('tone.wav')"}
    out = render(tmp_path, files, name, "--start", 1, "--frames", 15, "--fps", 30)
    assert len(read_video(out)) == 15
    with av.open(out) as container:
        mono = av.AudioResampler("flt", "mono", 48_000)
        parts = [
            f.to_ndarray()[0] for each in container.decode(audio=0) for f in mono.resample(each)
        ]
    heard = np.concatenate(parts)
    assert abs(len(heard) - 24_000) < 1100
    assert np.abs(np.fft.rfft(heard[:24_000])).argmax() * 2 == 1000


@pytest.mark.parametrize("name", ["a.mkv", "a.png"])
def test_a_full_disk_is_named_and_the_earlier_file_is_intact(tmp_path, name):
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of a file")

    def fill_up():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    noise = {
        "a.py": "import numpy\n"
        "canvas.show(makeTexture(data=numpy.random.randint(0, 256, (400, 400, 4), 'uint8')))"
    }
    (tmp_path / name).write_bytes(b"earlier")
    done = try_render(tmp_path, noise, name, "--size", "400x400", "--frames", 4, preexec_fn=fill_up)
    assert done.returncode == 1
    assert f"cannot write {tmp_path / name}: File too large" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == [name, "sheet"]
    assert (tmp_path / name).read_bytes() == b"earlier"
