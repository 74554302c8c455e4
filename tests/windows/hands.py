"""Drives the editor's real window with Windows' own key and pointer events."""

import ctypes

from editor_driver import Editor

_NAMED = {"ctrl": 0x11, "shift": 0x10, "Return": 0x0D, "BackSpace": 0x08, "F5": 0x74}
_KEY_UP, _LEFT_DOWN, _LEFT_UP = 2, 2, 4


class WindowsEditor(Editor):
    def __init__(self, sheet, *options):
        self._user32 = ctypes.windll.user32
        super().__init__("", sheet, *options)

    def _settle(self):
        self("app.window.wait(0)")
        self("0")

    def _codes(self, name):
        if name in _NAMED:
            return [_NAMED[name]]
        if name in "()":  # Wine would pick the keys that only some keypads have
            return [_NAMED["shift"], ord("90"["()".index(name)])]
        shifted, code = divmod(self._user32.VkKeyScanW(ord(name)) & 0x1FF, 256)
        return [_NAMED["shift"]] * shifted + [code]

    def _press(self, names):
        codes = [code for name in names for code in self._codes(name)]
        for order, flags in ((codes, 0), (codes[::-1], _KEY_UP)):
            for code in order:
                self._user32.keybd_event(code, self._user32.MapVirtualKeyW(code, 0), flags, None)

    def key(self, *chords):
        for chord in chords:
            self._press(chord.split("+"))
            self._settle()

    def type(self, text):
        for letter in text:
            self._press(["Return" if letter == "\n" else letter])
        self._settle()

    def move(self, x, y):
        left, top = self("__import__('glfw').get_window_pos(app.window.handle)")
        self._user32.SetCursorPos(left + round(x * self.scale), top + round(y * self.scale))
        self._settle()

    def click(self, where):
        self.move(*(self.spot(where) if isinstance(where, str) else where))
        for flags in (_LEFT_DOWN, _LEFT_UP):
            self._user32.mouse_event(flags, 0, 0, 0, None)
        self._settle()
