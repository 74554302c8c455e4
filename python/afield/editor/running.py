"""Commands that run code in the show: a box, a selection, an old version or the prompt line."""

from afield.editor.documents import Document
from afield.editor.session import Session
from afield.editor.text import Place, language_of, runnable
from afield.protocol.events import ExecEvent, ResetEvent, RewindEvent, StartEvent, TakeEvent
from afield.protocol.message import Reply
from afield.protocol.replies import TakeReply


def run(session: Session, name: str) -> None:
    """Run a box as its texts now stand."""
    session.revive()
    documents = [session.documents[path] for path in session.show.boxes[name].files]
    if session.show.fault(name):  # the stage may have gone back to an earlier text
        for document in documents:
            document.played = None
    edited = session.play(documents)
    show = session.show
    if name not in show.reports and any(it.path in show.set.waiting for it in documents):
        return  # it is new, and the show has no such box until it lands
    # An edit runs an active box by itself, and a second run would repeat its effects.
    if not edited or session.show.state(name) == "idle":
        _post(session, StartEvent(name))


def reset(session: Session, name: str) -> None:
    """Drop a box's kept state, and run it as its texts now stand."""
    session.play(session.documents[path] for path in session.show.boxes[name].files)
    _post(session, ResetEvent(name))


def rewind(session: Session, name: str) -> None:
    """Put a box's kept state back to before its last edit."""
    _post(session, RewindEvent(name), f"Rewound the kept state of {name}")


def take(session: Session) -> None:
    """Put the waiting edits on air, and say which, or why none."""

    def answered(reply: TakeReply) -> None:
        if session.refused(reply):
            return
        if reply.files:
            session.note(f"Took {', '.join(reply.files)}")
        elif failed := [name for name in session.show.boxes if session.show.fault(name)]:
            session.note(f"Nothing was taken: mend {', '.join(failed)} first", "warning")
        else:
            session.note("No edit is waiting")

    session.post(TakeEvent(), answered)


def run_text(session: Session, start: Place | None = None, selection: str = "") -> None:
    """Run a selection of the text on view, or with none its box."""
    document, box = session.document, session.box_of(session.path)
    if document and start and selection.strip() and language_of(session.path) == "python":
        code = runnable(document.text, start, selection)
        _post(session, ExecEvent(code, box, start.line + 1 if box else None, echo=True))
    elif session.path == session.sheet.settings_file:
        session.save_settings()
    elif document and not box:
        session.play([document])
    elif session.selected:
        run(session, box or session.selected)


def restore(session: Session, name: str, files: dict[str, str]) -> None:
    """Put an earlier version of a box in the editor, unsaved, and play it."""
    for path, text in files.items():
        session.documents.setdefault(path, Document(path, text, None, None, None)).text = text
    session.arrange()
    session.play(session.documents[path] for path in files)
    session.say(f"Restored {name}. Ctrl+S keeps it")


def prompt(session: Session, code: str) -> None:
    session.log.typed(code)
    _post(session, ExecEvent(code, echo=True))


def _post(
    session: Session, event: ExecEvent | StartEvent | ResetEvent | RewindEvent, done: str = ""
) -> None:
    """An error goes only to the status line, since the stage has put it in the console."""

    def answered(reply: Reply) -> None:
        if reply.error:
            session.note(reply.error.message, "error")
        else:
            session.note(done)

    session.post(event, answered)
