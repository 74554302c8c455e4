"""Reads Shadertoy: a file with mainImage, or the site's JSON, from its API or its export.

`iTime`, `iGlobalTime` and `iChannelTime` are `_time`, or a call's `time=`. `iTimeDelta` and
`iFrameRate` come from `_step`, and `iFrame` counts calls since it was loaded or reset. `iMouse`
follows drags on the canvas. `iDate` starts at midnight on 1 January 2025, and follows `_time`.
`iSampleRate` is 48,000. A call can set `iTime`, `iTimeDelta`, `iFrame`, `iMouse` and `iDate`.

Common goes before every tab. Buffers A to D run in that order, then Cube A, then Image. Buffers
hold 32-bit floats, and a buffer that reads itself or a later one gets the last frame's. An error in
a tab stands on the JSON's `"code"` line, and its message starts with the place in the tab, such as
`Buffer A, line 12`.

- Buffer: As on the site.
- Texture, video: The site's media are not part of afield. Put each file beside the JSON, under its
  own name or its whole path, such as `media/a/NAME.png`. Loading names all that are missing.
- Webcam: Transparent black, until a call gives it an image.
- Music, microphone: The sheet's sound, as the site's 512×2 texture.
- Keyboard: The canvas's letters, digits, arrows, space, enter, tab, backspace, escape and
  modifiers.
- Cubemap: Six files beside the JSON: `NAME.jpg`, then `NAME_1.jpg` to `NAME_5.jpg`.
- Volume: The site's `.bin` file, beside the JSON.
- Cube A: As on the site: six faces of 1024×1024, in 16-bit floats.

Each channel has its own `filter`, `wrap`, `vflip` and `srgb`. Every channel but a buffer is also a
port, named `iChannel0` in the Image tab and `BufferA_iChannel0` in another. Channels with the same
file share the first one's port. In a plain file, each channel that the code mentions is a port,
which filters linearly and repeats. `--input` goes to the first. A channel there is flat unless the
file declares it, as in `uniform samplerCube iChannel0;`.

The Sound tab plays by `_time`, for 180 seconds, and is in the soundtrack of a rendered film. It is
the sheet's sound if there is no other. `mainSound` takes `(int samp, float time)`, or the time
alone. A file with `mainSound` and no `mainImage` plays over black.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import afield
from afield import _engine
from afield._origin import Placed
from afield.errors import BuildError, Error
from afield.hosts import shadertoy_media
from afield.hosts.glsl import Channel, GlslReading
from afield.hosts.kinds import is_json
from afield.hosts.reading import Call, Port
from afield.hosts.shadertoy_input import ShadertoyInput
from afield.hosts.shadertoy_sound import SoundTab
from afield.hosts.shipped import shipped_shader
from afield.hosts.text import Record, Text

_FEEDS = {
    "iResolution": "size",
    "iTime": "time",
    "iTimeDelta": "step",
    "iFrame": "frame",
    "iDate": "date0",
}
_CHANNELS = [f"iChannel{index}" for index in range(4)]
_SUPPLIED = frozenset(
    {*_FEEDS, *_CHANNELS, "iMouse", "iGlobalTime", "iFrameRate", "iSampleRate"}
    | {"iChannelTime", "iChannelResolution"}
)
# The site's own names for buffers A to D, in the API and in the export.
_BUFFER_IDS = dict(zip(("257", "258", "259", "260"), "ABCD", strict=True)) | dict(
    zip(("4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8"), "ABCD", strict=True)
)
# How Mesa reports a flat channel that is read at three coordinates.
_SOLID_READ = re.compile(r"\b(?:texture(?:_|Lod|Cube)?|texelFetch)\(sampler2D, i?vec3\b")
_SOUNDS = ("music", "musicstream", "mic")
_TABS = ("common", "buffer", "cubemap", "sound", "image")
_DEFINES = {"HW_PERFORMANCE": 1, "__VERSION__": 330}
_SAMPLERS = {"cubemap": "samplerCube", "volume": "sampler3D"}
_CUBE_IDS = ("41", "4dX3Rr")
_CUBE_SIDE = 1024
#: What calls the code of a tab, by its target.
_MAINS = {"CubeA": "shadertoy_cube.glsl", "Sound": "shadertoy_sound.glsl"}


class Shadertoy(GlslReading):
    kind = "shadertoy"
    filters = False

    def __init__(self, source: Text, files: list[Path]) -> None:
        super().__init__(source, files)
        self._tabs: dict[str, int] = {}
        self._assets: dict[str, str] = {}
        #: The sampler's type, for each image that is not flat.
        self._solids: dict[str, str] = {"CubeA": "samplerCube"}
        self._missing: list[tuple[str, int]] = []
        self._sound: SoundTab | None = None
        self._points = "iMouse" in source.text
        self._input = ShadertoyInput(self._points, '"keyboard"' in source.text)
        for name, feed in (_FEEDS | {"iMouse": "zero"}).items():
            self.graph.addFeed(name, feed)
        with self._placing_errors():
            self._read_json() if is_json(source.text) else self._read_plain()

    def _reads_a_solid(self, error: BuildError) -> bool:
        if 'cast from "vec3" to "vec2"' not in error.message:
            return _SOLID_READ.search(error.message) is not None
        # NVIDIA names only the cast.
        line = "".join(self.source.text.split("\n")[(error.line or 1) - 1 :][:1])
        return error.file == self.source.path.as_posix() and "(iChannel" in line.replace(" ", "")

    @contextmanager
    def _placing_errors(self) -> Iterator[None]:
        try:
            yield
        except BuildError as error:
            if self._reads_a_solid(error):
                error.message = (
                    "this reads a flat channel as a cubemap or a volume: declare which, as in "
                    "uniform samplerCube iChannel0; or uniform sampler3D iChannel0;"
                )
                error.args = error.message, error.file, error.line
            # A tab's code is one JSON string, so its own line goes in the message.
            tab = error.file or ""
            if tab not in self._tabs:
                raise
            placed = self.source.error(
                f"{tab}, line {error.line}: {error.message}", self._tabs[tab]
            )
            placed.log = error.log
            raise placed from None

    def finish(self, wait: bool) -> None:
        with self._placing_errors():
            super().finish(wait)
            if self._sound:
                self._sound.graph.finish(wait)

    def run(self, call: Call) -> list[tuple[str, Any]]:
        if self._points and "iMouse" not in call.values:
            call = replace(call, values=call.values | {"iMouse": self._input.mouse(call.size)})
        if self._sound:
            self._sound.play()
        return super().run(call)

    def _add_pass(self, code: list[Placed], target: str, channels: list[Channel]) -> None:
        stage = self.adapted(code, _SUPPLIED, _DEFINES)
        types = dict.fromkeys(_CHANNELS, "sampler2D")
        types |= {it.name: it.type for it in stage.uniforms if it.type in _SAMPLERS.values()}
        types |= {it.sampler: self._solids[it.image] for it in channels if it.image in self._solids}
        header = ["#version 330 compatibility"]
        header += [f"#define AF_CHANNEL{name[-1]} {types[name]}" for name in _CHANNELS]
        if target == "CubeA":
            header.append(f"#define AF_CUBE_SIDE {_CUBE_SIDE}")
        if not re.search(r"\bmainSound\s*\([^(),]*,", stage.code):
            header.append("#define AF_TIME_ALONE")
        mipmapped = any(channel.filter == "mipmap" for channel in channels)
        exact = [] if mipmapped else [shipped_shader("shadertoy_exact.glsl")]
        main = shipped_shader(_MAINS.get(target, "shadertoy_main.glsl")).read_text("utf-8")
        before = [self.generated("\n".join(header), 1), shipped_shader("shadertoy.frag"), *exact]
        program = _engine.EffectProgram(
            [shipped_shader("cover.vert")], [*before, stage, self.generated(main, self._line(code))]
        )
        if target == "Sound":
            self._sound = SoundTab(self.source.path)
            read = {channel.image for channel in channels}
            given = {it.name: it.fallback for it in self.ports if it.name in read and it.fallback}
            self._sound.images = given
            self._sound.graph.addShaderPass(program, "", channels, {}, None)
        else:
            channels = channels + self.take_strays(stage, _SUPPLIED)
            self.graph.addShaderPass(program, target, channels, self.renamed(), None)

    def _line(self, code: list[Placed]) -> int:
        before = code[-1].partition("mainImage")[0]
        return self._tabs.get(code[-1].places[0][0], before.count("\n") + 1)

    def _open_channels(
        self, code: str, prefix: str, bound: list[Channel], line: int
    ) -> list[Channel]:
        """Makes a port of each channel that the code reads and nothing feeds."""
        code = _engine.withoutComments(code)
        channels = list(bound)
        for sampler in _CHANNELS:
            sized = f"iChannelResolution[{sampler[-1]}]"
            if (sampler in code or sized in code) and all(sampler != each[0] for each in bound):
                self.ports.append(Port(prefix + sampler, line))
                channels.append(Channel(sampler, prefix + sampler, "linear", "repeat"))
        return channels

    def _read_plain(self) -> None:
        text = self.source.text
        if re.search(r"\bmainImage\b", _engine.withoutComments(text)):
            self._add_pass([self.placed(text)], "", self._open_channels(text, "", [], 1))
        else:  # a sound alone, over black
            self._add_pass([self.placed(text)], "Sound", [])
            self._add_pass([self.generated("void mainImage(out vec4 c, vec2 p) {}", 1)], "", [])

    def _read_json(self) -> None:
        tabs = self._tabs_by_type()
        shared = [self._code(tab, "Common") for tab in tabs["common"]]
        letters = self._letters(tabs["buffer"])
        ids = _BUFFER_IDS | {
            str(output.value("id")): letter
            for letter, tab in letters.items()
            for output in tab.records("outputs")
        }
        # Each has a target, a name and a tab, in the order that they run.
        passes = [(f"Buffer{it}", f"Buffer {it}", tab) for it, tab in sorted(letters.items())]
        where = (self.source.path.as_posix(), 1)
        for target, _, _ in passes:
            self.graph.addTarget(target, "rgba32f", True, ("$WIDTH", *where), ("$HEIGHT", *where))
        for tab in tabs["cubemap"]:
            width, height = (str(_CUBE_SIDE), *where), (str(6 * _CUBE_SIDE), *where)
            self.graph.addTarget("CubeA", "rgba16f", True, width, height)
            passes.append(("CubeA", "Cube A", tab))
        passes += [("Sound", "Sound", tab) for tab in tabs["sound"]]
        image = ("", "Image", tabs["image"][0])
        # The Image tab's channels come first, since its names are the short ones.
        channels = {}
        for target, _, tab in [image, *passes]:
            prefix = f"{target}_" if target else ""
            bound = [self._channel(entry, prefix, ids) for entry in tab.records("inputs")]
            channels[target] = self._open_channels(tab.take("code", str), prefix, bound, tab.line())
            if target == "Sound" and any(re.fullmatch("Buffer.|CubeA", it.image) for it in bound):
                raise tab.error("afield does not support a Sound tab that reads a buffer", "inputs")
        if self._missing:
            names = ", ".join(dict.fromkeys(name for name, _ in self._missing))
            raise self.source.error(
                f"Shadertoy's own media are not part of afield: put {names} beside this file",
                self._missing[0][1],
            )
        self.ports.sort(key=lambda port: port.fallback is not None)
        for target, name, tab in [*passes, image]:
            self._add_pass([*shared, self._code(tab, name)], target, channels[target])

    def _tabs_by_type(self) -> dict[str, list[Record]]:
        tabs: dict[str, list[Record]] = {kind: [] for kind in _TABS}
        for tab in self._shader().records("renderpass"):
            if (kind := tab.take("type", str)) not in tabs:
                raise tab.error(f"afield does not support Shadertoy's {kind:.40} tab", "type")
            if kind in ("cubemap", "sound") and tabs[kind]:
                raise tab.error(f"a shader has one {kind} tab at most", "type")
            tabs[kind].append(tab)
        if (count := len(tabs["image"])) != 1:
            raise self.source.error(f"a shader has one Image tab, and this has {count}", 1)
        return tabs

    def _shader(self) -> Record:
        found = self.source.json("the file")
        if isinstance(found, Record):
            found = found.value("Shader") or found.value("shaders") or found
        if isinstance(found, list) and len(found) != 1:
            raise self.source.error(f"the file holds {len(found)} shaders: keep one in each", 1)
        found = found[0] if isinstance(found, list) else found
        if not isinstance(found, Record):
            raise self.source.error('the file holds no object with a "renderpass"', 1)
        return found

    def _letters(self, buffers: list[Record]) -> dict[str, Record]:
        letters: dict[str, Record] = {}
        for tab in buffers:
            named = re.fullmatch(r"Buf(?:fer)? ?([A-D])", tab.take("name", str, ""))
            known = [_BUFFER_IDS.get(str(each.value("id"))) for each in tab.records("outputs")]
            free = [
                letter
                for letter in (named and named[1], *known, *"ABCD")
                if letter and letter not in letters
            ]
            if not free:
                raise tab.error("a shader has at most four buffers, A to D")
            letters[free[0]] = tab
        return letters

    def _code(self, tab: Record, name: str) -> Placed:
        self._tabs[name] = tab.line("code")
        # JSON can hold half of a surrogate pair, which UTF-8 cannot.
        return Placed(tab.take("code", str).encode(errors="replace").decode(), [(name, 1)])

    def _channel(self, entry: Record, prefix: str, ids: dict[str, str]) -> Channel:
        if entry.numbers("channel") not in ([0], [1], [2], [3]):
            raise entry.error('"channel" should be 0, 1, 2 or 3', "channel")
        sampler = _CHANNELS[int(entry.numbers("channel")[0])]
        kind = entry.take("ctype", str, "") or entry.take("type", str)
        settings = entry.value("sampler") if isinstance(entry.value("sampler"), Record) else entry
        filter_, wrap = settings.take("filter", str, "linear"), settings.take("wrap", str, "clamp")
        if filter_ not in ("nearest", "linear", "mipmap"):
            raise settings.error(f'"{filter_:.40}" is not nearest, linear or mipmap', "filter")
        if wrap not in ("clamp", "repeat"):
            raise settings.error(f'"{wrap:.40}" is not clamp or repeat', "wrap")
        if kind == "buffer":
            if (key := str(entry.value("id"))) not in ids:
                raise entry.error(f"no buffer has the id {key:.40}", "id")
            return Channel(sampler, f"Buffer{ids[key]}", filter_, wrap)
        media = entry.take("src", str, "") or entry.take("filepath", str, "")
        if kind == "cubemap" and (str(entry.value("id")) in _CUBE_IDS or "previz/" in media):
            return Channel(sampler, "CubeA", filter_)
        linear = kind in ("texture", "cubemap") and settings.flag("srgb")
        flip = settings.flag("vflip", kind != "cubemap")
        key = f"{kind} {media} {linear} {kind == 'cubemap' and flip}"
        if key not in self._assets:
            name = self._assets[key] = prefix + sampler
            self.ports.append(self._port(entry, name, kind, media, linear, flip))
            self._solids |= {name: _SAMPLERS[kind]} if kind in _SAMPLERS else {}
        upside_down = kind in ("texture", "video", "webcam") and not flip
        return Channel(sampler, self._assets[key], filter_, wrap, upside_down)

    def _port(
        self, entry: Record, name: str, kind: str, media: str, linear: bool, flip: bool
    ) -> Port:
        line = entry.line()
        if kind == "webcam":
            return Port(name, line)
        if kind == "keyboard":
            return Port(name, line, "keys", fallback=self._input.keyboard)
        if kind in _SOUNDS:
            sound = cache(lambda: afield.getSound().getTexture("shadertoy"))
            return Port(name, line, "sound", fallback=sound)
        if kind not in ("texture", "video", *_SAMPLERS):
            raise entry.error(f"afield does not support Shadertoy's {kind:.40} inputs")
        names, paths = shadertoy_media.names_of(kind, media), []
        for each in names:
            places = shadertoy_media.places_of(each, self.source.path.parent)
            self.files += places
            found = [place for place in places if place.is_file()]
            paths += found[:1]
            self._missing += [] if found else [(each.name, line)]
        if len(paths) < len(names):
            return Port(name, line)
        try:
            texture = shadertoy_media.texture_of(kind, paths, linear, flip)
        except Error as error:
            raise entry.error(error.message) from None
        return Port(name, line, fallback=lambda: texture)
