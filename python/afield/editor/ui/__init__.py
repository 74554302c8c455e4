"""The editor's window, drawn with Dear ImGui."""

from afield.platform import devices

devices.choose_glfw()

# Before any `import glfw`, which loads the library that imgui-bundle brings unless one was chosen.
import imgui_bundle  # noqa: E402, F401
