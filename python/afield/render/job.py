"""A stage's side of a render: it takes requests for shots, and sends their pixels."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from afield.platform import shared_memory
from afield.protocol import codec
from afield.protocol.message import Reply
from afield.protocol.opening import Opening, RenderJob
from afield.protocol.reports import OutputReport, Report
from afield.protocol.vitals import Vitals
from afield.render import pipe
from afield.render.frame_grabber import FrameGrabber
from afield.render.schedule import Shot
from afield.stage.process import exit_now
from afield.stage.stage import Stage


def run(send: Callable[[Report], None], vitals: Vitals, opening: Opening, job: RenderJob) -> None:
    shots: queue.SimpleQueue[Shot] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(job.pipes[0], shots), daemon=True).start()

    def report(message: Report | Reply) -> None:
        if isinstance(message, OutputReport):
            send(message)

    stage = Stage(opening, report, vitals)
    grabber = FrameGrabber(stage, job)
    # One frame is drawn while the last is read back, and the one before that is sent.
    with shared_memory.open_file(job.pipes[1], "wb") as bands, ThreadPoolExecutor(1) as sender:
        sending = sender.submit(bands.flush)
        reading: Callable[[], pipe.Band] | None = None
        while True:
            following = None if reading and shots.empty() else grabber.shoot(shots.get())
            if reading:
                band = reading()
                if isinstance(sending.exception(), OSError):  # the other end has gone
                    exit_now(0)
                sending.result()
                sending = sender.submit(pipe.send, bands, band)
            reading = following


def _listen(path: str, shots: queue.SimpleQueue[Shot]) -> None:
    with shared_memory.open_file(path, "rb") as lines:
        for line in lines:
            shots.put(codec.decode(line, Shot))
    exit_now(0)  # nobody wants the rest, however far the present frame has come
