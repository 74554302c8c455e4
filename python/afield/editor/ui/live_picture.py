"""A picture that a stage keeps sending, as a panel draws it."""

from imgui_bundle import imgui

from afield.editor.ui.window import PanelTexture
from afield.protocol.preview import Preview


class LivePicture(Preview):
    def __init__(self) -> None:
        super().__init__()
        self._texture = PanelTexture()

    def arrived(self) -> bool:
        """Whether a new picture has come. None is taken until the last has been drawn."""
        return self.pixels is self._texture.pixels and self.poll()

    def texture(self) -> imgui.ImTextureRef:
        """The latest picture, once one has come."""
        assert self.pixels is not None
        return self._texture.show(self.pixels)

    def close(self) -> None:
        super().close()
        self._texture.close()
