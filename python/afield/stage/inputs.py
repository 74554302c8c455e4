"""What the sheet's inputs are hearing and seeing, for the editor's set-up. It opens nothing."""

import sys

from afield.control.controllers import Controllers
from afield.media.streams import held
from afield.protocol.replies import InputsReply

_BANDS = 50  # five to an octave


def describe(controllers: Controllers) -> InputsReply:
    midi = controllers.midi
    reply = InputsReply(midi_found=midi.found if midi else None, last=controllers.last_heard)
    # A sheet that has no use for these has not waited for their imports, and must not now.
    if "afield.media.sound_sources" in sys.modules:
        _add_sound(reply)
    if "afield.media.video" in sys.modules:
        from afield.media.video import CameraVideo

        cameras = (it for it in held.active() if isinstance(it, CameraVideo))
        reply.cameras = {camera._device: camera.available for camera in cameras}
    return reply


def _add_sound(reply: InputsReply) -> None:
    from afield.media.sound_sources import sheet_sound as sound

    if sound.opened() or sound.listening:
        reply.level, reply.available = sound.level, sound.available
        reply.peak = float(abs(sound.waveform).max())
        reply.bands = [round(float(it), 5) for it in sound.read("bands", _BANDS)]
