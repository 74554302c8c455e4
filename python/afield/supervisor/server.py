"""Answers the clients of the control socket, and passes on to the stage what is meant for it."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from afield.errors import Error
from afield.platform import control_socket
from afield.protocol import codec, requests
from afield.protocol.events import Event, ResetEvent, StartEvent, TakeEvent, TouchEvent
from afield.protocol.faults import Fault
from afield.protocol.message import Reply
from afield.protocol.replies import (
    BoxStatus,
    CueStatus,
    HistoryReply,
    SnapReply,
    StatusReply,
    WriteReply,
)
from afield.protocol.reports import BoxState, Draft
from afield.protocol.requests import (
    PerformQuery,
    PreviewQuery,
    ProjectorQuery,
    Query,
    SettingChange,
    SnapQuery,
    ThumbnailsQuery,
)
from afield.sheet import Conflict, box_settings, sheet_order
from afield.sheet.controls import PASSING, key_path
from afield.supervisor.peer import Peer
from afield.supervisor.placement import Placement
from afield.supervisor.playing import Playing

#: None is a reply that says only that all went well.
Answer = Reply | asyncio.Future[Any] | None
ClientRequest = requests.SupervisorRequest | Query | Event
_View = PreviewQuery | ProjectorQuery | ThumbnailsQuery | PerformQuery

#: Messages that only the supervisor or the stage itself may make.
_INTERNAL = ("open", "edit", "settings", "built", "job", "frame", "reply", "still", "relay")


class Server:
    def __init__(
        self, playing: Playing, listener: control_socket.Listener, placement: Placement
    ) -> None:
        self._playing = playing
        self._stage = playing.stage
        self._placement = placement
        self._listener = listener
        self._clients: set[Peer] = set()
        #: Who asked for each view. It ends when they leave.
        self._viewers: dict[type[_View], Peer] = {}
        self._cue_viewer: Peer | None = None
        asyncio.get_running_loop().add_reader(listener, self._accept)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._listener)
        for client in self._clients:
            client.close()

    def _accept(self) -> None:
        with contextlib.suppress(BlockingIOError, ConnectionError):
            self._clients.add(Peer(self._listener.accept(), self._handle, self._left))

    def _left(self, client: Peer) -> None:
        self._clients.discard(client)
        with contextlib.suppress(ValueError):
            self._playing.reports.listeners.remove(client.send)
        for kind in [kind for kind, viewer in self._viewers.items() if viewer is client]:
            del self._viewers[kind]
            self._stage.post(kind())
        if client is self._cue_viewer:
            self._cue_viewer = None
            self._playing.cue.watch(PreviewQuery(cue=True))

    def _handle(self, client: Peer, line: bytes) -> None:
        data: dict[str, Any] = {}
        try:
            data = codec.parse(line)
            if data.get("type") in _INTERNAL:
                raise Error(f"{data['type']} is not a request that a client can make")
            request: ClientRequest = codec.one_of(data, ClientRequest, "request")
        except Error as error:
            # Even with no id, since the client would otherwise never learn of its mistake.
            client.send(Reply(id=data.get("id"), error=Fault.of(error)))
            return

        def reply(answer: Reply | None) -> None:
            if request.id is not None:
                client.send(replace(answer or Reply(), id=request.id))

        def finished(future: "asyncio.Future[Any]") -> None:
            if future.cancelled():
                return
            if (error := future.exception()) is None:
                reply(future.result())
            else:
                error = error if isinstance(error, Error) else Error(str(error))
                reply(Reply(error=Fault.of(error)))

        try:
            if not isinstance(request, requests.SupervisorRequest | requests.WindowQuery):
                self._pass_on(client, request, reply)
            elif isinstance(answer := self._answer(client, request), asyncio.Future):
                answer.add_done_callback(finished)
            else:
                reply(answer)
        except Conflict as error:
            reply(WriteReply(error=Fault.of(error), conflict=error.found))
        except Error as error:
            reply(Reply(error=Fault.of(error)))
        except (LookupError, TypeError, ValueError) as error:  # such as a value that TOML lacks
            message = f"the {request.type_name()} request cannot be carried out: {error!r}"
            reply(Reply(error=Fault(None, None, message)))

    def _pass_on(self, client: Peer, event: Event | Query, reply: Callable[[Reply], None]) -> None:
        cue = self._playing.cue
        if isinstance(event, PreviewQuery) and event.cue:
            self._cue_viewer = client
            cue.watch(event)
            reply(Reply())
            return
        if isinstance(event, SnapQuery):
            reply = self._with_refused_edits(reply)
        if isinstance(event, SnapQuery | requests.ProbeQuery) and event.cue:
            cue.after_trial(lambda: cue.snap(event, reply))
            return
        if isinstance(event, TakeEvent | StartEvent | ResetEvent | SnapQuery):
            # Whoever has just saved means the text that they saved.
            cue.after_trial(lambda: self._stage.post(event, reply))
            return
        if isinstance(event, _View):
            self._viewers[type(event)] = client
        elif isinstance(event, requests.RecordQuery):
            reply = self._stage.record(event.path, reply)
        elif isinstance(event, TouchEvent):
            reply = self._note_touch(event, reply)
        self._stage.post(event, reply)

    def _with_refused_edits(self, reply: Callable[[Reply], None]) -> Callable[[Reply], None]:
        """The stage knows nothing of an edit that failed in the cue."""

        def answered(answer: Reply) -> None:
            if isinstance(answer, SnapReply):
                answer.failing |= self._playing.cue.edits.faults
            reply(answer)

        return answered

    def _note_touch(
        self, touch: TouchEvent, reply: Callable[[Reply], None]
    ) -> Callable[[Reply], None]:
        """Take the value ahead of the stage's word, so that a save straight after it has it.

        The `reply` that is returned puts the old value back, if the stage refuses the new one.
        """
        parameters = self._playing.reports.parameters
        before = parameters.get(touch.address)
        if before is None or before.holder == "code":
            return reply
        value = touch.text if before.kind == "text" and touch.text is not None else touch.value
        after = parameters[touch.address] = replace(before, value=value, holder="live")

        def answered(answer: Reply) -> None:
            if answer.error and parameters.get(touch.address) is after:
                parameters[touch.address] = before
            reply(answer)

        return answered

    def _answer(
        self, client: Peer, request: requests.SupervisorRequest | requests.WindowQuery
    ) -> Answer:
        playing = self._playing
        match request:
            case requests.StatusRequest():
                return self._status()
            case requests.SubscribeRequest():
                client.send(playing.describe())
                playing.reports.subscribe(client.send)
            case requests.WriteRequest(files, bases):
                playing.apply(playing.disk.write(files, bases or {}))
                for path, text in files.items():
                    if path in playing.drafts and text in (None, playing.drafts[path].text):
                        playing.set_draft(path, None)
            case requests.TryRequest(files):
                playing.play(files)
            case requests.DraftRequest(path, text, base):
                playing.disk.checked({path: text}, to_save=True)
                return playing.set_draft(path, None if text is None else Draft(text, base))
            case requests.RenameRequest(box, to):
                playing.rename(box, to)
            case requests.ConfigureRequest(changes):
                return self._configure(changes)
            case requests.SaveRequest():
                return self._configure(self._unsaved_settings())
            case requests.HistoryRequest(box):
                return playing.keep(lambda: HistoryReply(playing.history.versions(box)))
            case requests.QuitRequest():
                playing.end()
            case requests.WindowQuery():
                return self._placement.move(request)
        return None

    def _status(self) -> StatusReply:
        stage, disk, reports = self._stage, self._playing.disk, self._playing.reports
        frames = stage.frames
        stage.catch_up()
        names = {*stage.texts.boxes, *reports.box_names()}
        boxes = self._in_order({name: reports.shown(name) for name in names})
        error = Fault.of(disk.error) if disk.error else None
        status = StatusReply(
            frames, stage.restarts, boxes, reports.clock.fps, stage.state, stage.pid, error=error
        )
        if self._playing.cue.enabled:
            status.cue = CueStatus(self._in_order(self._playing.cue.boxes()))
        return status

    def _in_order(self, boxes: dict[str, BoxState]) -> dict[str, BoxStatus]:
        ordered = ((name, boxes[name]) for name in sheet_order(boxes, self._playing.disk.settings))
        return {
            name: BoxStatus(box.state, box.error and replace(box.error, trace=UNSET))
            for name, box in ordered
        }

    def _configure(self, changes: list[SettingChange]) -> Answer:
        from afield.sheet.changes import changed

        if not changes:
            return None
        if (["seed"], self._playing.disk.settings.get("seed")) in changes:
            self._playing.take_written_seed()
        name = self._playing.disk.sheet.settings_file
        return self._playing.change_settings(lambda text: changed(text, changes, name))

    def _unsaved_settings(self) -> list[SettingChange]:
        """The live parameter values, and the properties that code has set."""
        changes = [
            (key_path(address, "params"), _as_saved(parameter.value, parameter.choices))
            for address, parameter in self._playing.reports.parameters.items()
            if parameter.holder == "live" and parameter.kind != "trigger"
            if not (address in PASSING and parameter.value)
        ]
        checkpoint = self._stage.checkpoint
        for box, properties in checkpoint.properties.items() if checkpoint else ():
            saved = box_settings(self._playing.disk.settings, box)["properties"]
            changes += [
                (["boxes", box, "properties", name], value)
                for name, value in properties.items()
                if saved.get(name) != value and box in self._stage.texts.boxes
            ]
        return changes


def _as_saved(value: Any, choices: list[str]) -> Any:
    """A choice by its name, and numbers without the noise that a slider's float32 adds."""
    if choices and not isinstance(value, str):
        return choices[int(value)]
    if isinstance(value, list):
        return [_as_saved(item, []) for item in value]
    return float(f"{value:.7g}") if isinstance(value, float) and value % 1 else value
