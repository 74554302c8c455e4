"""What the sheet's inputs are hearing and seeing, for the editor's set-up. It opens nothing."""

import sys

from afield.control.sending import outbox
from afield.media.streams import held
from afield.protocol.replies import InputsReply
from afield.set.live_set import LiveSet

_BANDS = 50  # five to an octave


def describe(live_set: LiveSet) -> InputsReply:
    controllers = live_set.controllers
    midi = controllers.midi
    reply = InputsReply(midi_found=midi.found if midi else None, last=controllers.last_heard)
    reply.reached, reply.beat = live_set.network.reached, live_set.beat_status
    reply.osc_reached = outbox.osc_reached
    reply.midi_outputs = outbox.midi.found if outbox.midi else None
    # A sheet that has no use for these has not waited for their imports, and must not now.
    if "afield.media.sound_sources" in sys.modules:
        _add_sound(reply)
    if "afield.media.video" in sys.modules:
        from afield.media.video import CameraVideo

        cameras = (it for it in held.active() if isinstance(it, CameraVideo))
        reply.cameras = {camera._title: camera.available for camera in cameras}
    return reply


def _add_sound(reply: InputsReply) -> None:
    from afield.media.sound_sources import sheet_sound as sound

    if sound.opened() or sound.listening:
        reply.level, reply.available = sound.level, sound.available
        reply.peak = float(abs(sound.waveform).max())
        reply.bands = [round(float(it), 5) for it in sound.read("bands", _BANDS)]
