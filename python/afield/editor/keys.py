"""Every key of the editor. The menus, the list that F1 shows and the dispatch all read this."""

from typing import NamedTuple


class Shortcut(NamedTuple):
    keys: str
    meaning: str
    command: str = ""  # none for a gesture, or for a key that the text widget handles itself


# AltGr can arrive as Alt or as Ctrl+Alt, so no command is on Alt and a character.
KEYS: dict[str, list[Shortcut]] = {
    "Anywhere": [
        Shortcut("Ctrl+Enter", "Run the selection, or else the box", "run"),
        Shortcut("Ctrl+Period", "Stop the box", "stop"),
        Shortcut("Ctrl+R", "Drop the box's kept state and run it", "reset"),
        Shortcut("Ctrl+S", "Save every text and the live values", "save"),
        Shortcut("Ctrl+N", "New box", "new_box"),
        Shortcut("Ctrl+I", "New box from a film, an image or another file", "add_file"),
        Shortcut("F2", "Rename the box", "rename"),
        Shortcut("Ctrl+PageDown", "Next box", "next_box"),
        Shortcut("Ctrl+PageUp", "Previous box", "previous_box"),
        Shortcut("Ctrl+T", "The box's next text", "next_text"),
        Shortcut("F8", "Go to the next error", "next_error"),
        Shortcut("Ctrl+P", "Probe the selected expression", "probe"),
        Shortcut("Ctrl+Comma", "sheet.toml as text", "settings"),
        Shortcut("Ctrl+H", "The box's history", "history"),
        Shortcut("F7", "Check the kernels", "check"),
        Shortcut("F12", "Go to the Python prompt", "prompt"),
        Shortcut("Ctrl+1", "The view for coding", "view Code"),
        Shortcut("Ctrl+2", "The view for playing", "view Play"),
        Shortcut("Ctrl+3", "The view for setting up", "view Set up"),
        Shortcut("Ctrl+Equal", "Larger code", "larger"),
        Shortcut("Ctrl+Minus", "Smaller code", "smaller"),
        Shortcut("Ctrl+Shift+N", "New sheet", "new_sheet"),
        Shortcut("Ctrl+O", "Open a sheet", "open"),
        Shortcut("Ctrl+E", "Export a still or a video", "export"),
        Shortcut("Ctrl+Q", "Close the editor", "quit"),
        Shortcut("F1", "This list", "keys"),
    ],
    "The show, from anywhere": [
        Shortcut("F3", "Next seed", "next_seed"),
        Shortcut("Shift+F3", "Previous seed", "previous_seed"),
        Shortcut("F4", "Snap: save the picture, with its seed and values", "snap"),
        Shortcut("F5", "Play or pause", "play"),
        Shortcut("Shift+F5", "Playhead to the start", "rewind"),
        Shortcut("F6", "Tap the tempo", "tap"),
        Shortcut("F9", "Take the waiting edits", "take"),
        Shortcut("F10", "Perform: code over the picture", "perform"),
        Shortcut("F11", "Canvas to fullscreen, and back", "fullscreen"),
    ],
    "Code": [
        Shortcut("Alt+drag or right-drag", "Change a number; with Shift, finely"),
        Shortcut("Alt+click", "Open a colour's picker or a pair's pad"),
        Shortcut("Point at a name", "Its documentation"),
        Shortcut("Ctrl+Space", "Complete the name"),
        Shortcut("Tab", "Take the completion, or indent"),
        Shortcut("Shift+Tab", "Unindent"),
        Shortcut("Ctrl+/ or Ctrl+L", "Comment or uncomment"),
        Shortcut("Ctrl+F", "Find and replace"),
        Shortcut("Ctrl+G", "Find the next; with Shift, the previous"),
        Shortcut("Ctrl+Z", "Undo"),
        Shortcut("Ctrl+Shift+Z or Ctrl+Y", "Redo"),
        Shortcut("Ctrl+X, C, V, A", "Cut, copy, paste, select all"),
        Shortcut("Ctrl+D", "Also select the next occurrence"),
        Shortcut("Ctrl+click", "Add a cursor"),
        Shortcut("Alt+Up, Down", "Move the lines"),
        Shortcut("Ctrl+Shift+K", "Delete the lines"),
    ],
    "Sheet": [
        Shortcut("Double-click", "New box there; on a box, go to its code"),
        Shortcut("Drag", "Move, resize or pan; with Shift, no snapping"),
        Shortcut("Wheel", "Scroll; with Shift, sideways"),
        Shortcut("Ctrl+wheel", "Zoom time; with Shift, the rows"),
        Shortcut("Alt+click", "Run the box while the button is held"),
        Shortcut("Alt+Shift+click", "Latch the box on, or stop it"),
        Shortcut("Space", "Play or pause; while holding a box, latch it", "play"),
        Shortcut("F", "Fit everything in view", "fit"),
        Shortcut("Ctrl+D", "Duplicate the box", "duplicate"),
        Shortcut("Delete", "Delete the box", "delete"),
    ],
    "Mixer": [
        Shortcut("Click a thumbnail", "Preview the layer beside the show"),
        Shortcut("Right-click", "A control's binding and keys, or a pad's cue"),
        Shortcut("Escape", "Stop learning"),
    ],
    "Outside the code": [
        Shortcut("Ctrl+Z", "Undo a change to the boxes, keys or mixer", "undo"),
        Shortcut("Ctrl+Shift+Z", "Redo it", "redo"),
    ],
    "Inspector and curves": [
        Shortcut("Ctrl+click", "Type a slider's value"),
        Shortcut("Right-click", "A parameter's or a key's menu"),
        Shortcut("Double-click", "Add a key on the curve"),
        Shortcut("Delete", "Delete the selected key"),
    ],
}


def keys_for(command: str) -> str:
    """The first keys bound to a command, as a menu shows them."""
    bound = (b.keys for group in KEYS.values() for b in group if b.command == command)
    return spelled(next(bound, ""))


def spelled(keys: str) -> str:
    return (
        keys.replace("Period", ".")
        .replace("Comma", ",")
        .replace("Equal", "=")
        .replace("Minus", "-")
    )
