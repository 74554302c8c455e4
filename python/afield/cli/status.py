"""`afield status`: prints the state of a playing sheet."""

from json import dumps

from afield.cli.options import Json, SheetArgument
from afield.protocol import codec
from afield.protocol.requests import StatusRequest
from afield.supervisor.client import ask


def status(sheet: SheetArgument, json: Json = False) -> None:
    """Show the state of each box of a playing sheet.

    It answers even while the stage is hung or restarting. The JSON has:

    - `frame`: frames drawn, which never goes back. `fps`: the present rate.
    - `stage`: `starting`, `running`, `hung` or `restarting`. `pid`: its process. `restarts`: how
      often it has been replaced.
    - `error`: a fault in sheet.toml, or null.
    - `boxes`: each box's `state` and `error`, in sheet order. An error is `{"file", "line",
      "message"}`, and its `line` is null if it is not known.
    - `cue`: `{"boxes"}`, with the edits that failed there, if there is a cue.
    """
    reply = ask(sheet, StatusRequest(), 10)
    if json:
        fields = codec.to_data(reply)
        del fields["type"], fields["id"]
        print(dumps(fields))
        return
    print(f"frame {reply.frame}, {reply.fps:.0f} fps, restarts {reply.restarts}")
    if reply.error:
        print(reply.error)
    width = max(map(len, reply.boxes), default=0)
    for name, box in reply.boxes.items():
        print(f"{name:{width}}  {box.state:8}  {box.error or ''}".rstrip())
    for name, box in reply.cue.boxes.items() if reply.cue else ():
        if box.error and box != reply.boxes.get(name):
            print(f"{name:{width}}  {'in cue':8}  {box.error}")
