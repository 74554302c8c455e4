"""Encodes frames as H.264, ProRes, FFV1 or GIF."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from afield._extras import require
from afield.errors import Error
from afield.media import RATE
from afield.platform import locks
from afield.platform.atomic_file import beside, whole_file
from afield.render.pipe import Pixels
from afield.render.plan import Plan
from afield.render.soundtrack import Soundtrack

_ENCODERS = {"h264": "libx264", "prores": "prores_ks", "ffv1": "ffv1", "gif": "gif"}
_SOUND_ENCODERS = {"h264": "aac", "prores": "pcm_s16le", "ffv1": "pcm_s16le"}

# ITU-T H.273's code points. The canvas's numbers are what an sRGB screen shows.
_RGB, _BT709, _SRGB = 0, 1, 13
_LIMITED, _FULL = 1, 2

# Each frame gets a palette of its own, so that none need be held back.
_PALETTE = [("palettegen", "stats_mode=single:reserve_transparent=0"), ("paletteuse", "new=1")]


def write_video(plan: Plan, frames: Iterable[Pixels], sound: Soundtrack) -> None:
    """`sound` fills as the frames come, and is added once they have run out."""
    av = require("av", "video")
    try:
        # In this order, since `final` may become the file that `silent` holds the lock on.
        with beside(plan.out) as silent, whole_file(plan.out) as final:
            encode(plan, frames, silent)
            if plan.video_codec in _SOUND_ENCODERS and sound:
                _add_sound(av, plan, silent, sound, final)
            else:
                locks.patiently(lambda: silent.replace(final))
    except (av.FFmpegError, OSError) as error:
        raise Error(f"cannot write {plan.out}: {error.strerror}") from None


def frame_rate(fps: float) -> Fraction:
    """29.97 and its kin are 1000/1001 of a whole number."""
    television = Fraction(round(fps) * 1000, 1001)
    if fps % 1 and abs(television - fps) < fps / 5000:
        return television
    return Fraction(fps).limit_denominator(10_000)


def encode(plan: Plan, frames: Iterable[Pixels], path: Path) -> None:
    av = require("av", "video")
    rate = frame_rate(plan.rate)
    with _create(av, path) as container:
        stream = container.add_stream(_ENCODERS[plan.video_codec], rate=rate)
        convert = None
        for index, pixels in enumerate(frames):
            layout = "rgba" if pixels.itemsize == 1 else "rgba64le"
            frame = av.VideoFrame.from_numpy_buffer(pixels, layout)
            frame.pts, frame.time_base = index, 1 / rate
            convert = convert or _set_up(av, plan, stream.codec_context, frame)
            container.mux(stream.encode(convert(frame)))
        container.mux(stream.encode())


def _create(av: Any, path: Path) -> Any:
    # Without bitexact, Matroska stamps each file with a random number.
    options = {"fflags": "+bitexact"}
    if path.suffix.lower() in (".mp4", ".m4v"):
        options["movflags"] = "+faststart"
    return av.open(f"file:{path}", "w", container_options=options)


def _set_up(av: Any, plan: Plan, codec: Any, first: Any) -> Callable[[Any], Any]:
    """Configures the encoder, and gives what turns a frame into its format."""
    codec.width, codec.height = first.width, first.height
    codec.pix_fmt, codec.options = _settings(plan, first.width)
    codec.thread_type = "AUTO"
    if plan.video_codec == "gif":
        return _palette(av, first)
    yuv = codec.pix_fmt.startswith("yuv")
    codec.color_primaries, codec.color_trc = _BT709, _SRGB
    codec.colorspace, codec.color_range = (_BT709, _LIMITED) if yuv else (_RGB, _FULL)
    reformatter = av.video.reformatter.VideoReformatter()
    matrix = {"dst_colorspace": "ITU709", "dst_color_range": "MPEG"} if yuv else {}

    def convert(frame: Any) -> Any:
        frame = reformatter.reformat(frame, format=codec.pix_fmt, **matrix)
        frame.color_primaries, frame.color_trc = _BT709, _SRGB
        return frame

    return convert


def _settings(plan: Plan, width: int) -> tuple[str, dict[str, str]]:
    match plan.video_codec, plan.alpha:
        case "h264", _:
            return "yuv420p", {"crf": "17"}
        case "prores", True:
            return "yuva444p10le", {"profile": "4444"}
        case "prores", False if width % 2:
            return "yuv444p10le", {"profile": "4444"}
        case "prores", False:
            return "yuv422p10le", {"profile": "hq"}
        case "ffv1", alpha if plan.bits == 16:
            return "gbrap16le" if alpha else "gbrp16le", {}
        case "ffv1", alpha:
            return "bgra" if alpha else "bgr0", {}
    return "pal8", {}


def _palette(av: Any, first: Any) -> Callable[[Any], Any]:
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=first.width, height=first.height, format=first.format, time_base=first.time_base
    )
    split = graph.add("split")
    choose, use = (graph.add(*step) for step in _PALETTE)
    source.link_to(split)
    split.link_to(use, 0, 0)
    split.link_to(choose, 1, 0)
    choose.link_to(use, 0, 1)
    use.link_to(graph.add("buffersink"))
    graph.configure()

    def convert(frame: Any) -> Any:
        graph.push(frame)
        return graph.pull()

    return convert


def _add_sound(av: Any, plan: Plan, silent: Path, track: Soundtrack, path: Path) -> None:
    with av.open(f"file:{silent}") as source, _create(av, path) as container:
        picture = container.add_stream_from_template(source.streams.video[0], opaque=True)
        sound = container.add_stream(_SOUND_ENCODERS[plan.video_codec], RATE, layout="stereo")
        sound.bit_rate = 256_000
        sounds = _encoded_sound(av, sound, track)
        heard = -1.0
        for packet in source.demux(source.streams.video[0]):
            if not packet.size:
                continue
            # In step, or the muxer would hold one whole stream in memory.
            while heard < packet.pts * packet.time_base and (part := next(sounds, None)):
                heard = part.pts * part.time_base
                container.mux(part)
            packet.stream = picture
            container.mux(packet)
        container.mux(list(sounds))


def _encoded_sound(av: Any, stream: Any, track: Soundtrack) -> Iterator[Any]:
    done = 0
    for block in track.blocks():
        frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), format="flt", layout="stereo")
        frame.sample_rate, frame.pts = RATE, done
        done += len(block)
        yield from stream.encode(frame)
    yield from stream.encode()
