"""The set-up's section for cameras: those that are plugged in, each of which can become a box."""

from imgui_bundle import imgui

from afield.editor import file_kinds, importing
from afield.editor.ui import theme, widgets
from afield.editor.ui.setup.section import Section

_BUTTON = 96.0


class CamerasSection(Section):
    title = "Cameras"
    column = 1

    def draw(self) -> None:
        for name in self.found.devices.cameras:
            widgets.label(name, imgui.get_content_region_avail().x - _BUTTON, theme.TEXT)
            if imgui.button(f"Add a box##{name}", (_BUTTON, 0)):
                # By name, since its number may be another when it is plugged in again.
                code = f'picture(videoFromCamera({file_kinds.quoted(name)})).show(fit="cover")\n'
                self.session.say(
                    f"Added {importing.add_box(self.session, 'camera', {'.py': code})}"
                )
        if not self.found.devices.cameras:
            widgets.text("None is plugged in", theme.FAINT)
        for device, arriving in self.found.inputs.cameras.items():
            words = f"Pictures are arriving from {device}" if arriving else f"Waiting for {device}"
            widgets.text(words, theme.GREEN if arriving else theme.AMBER, wrap=True)
