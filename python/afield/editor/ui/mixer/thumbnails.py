"""The layers' live thumbnails, which the stage sends side by side in one picture."""

from imgui_bundle import imgui

from afield.editor.session import Session
from afield.editor.ui import theme
from afield.editor.ui.live_picture import LivePicture
from afield.editor.ui.mixer.controls import Place
from afield.protocol.preview import LARGEST
from afield.protocol.requests import ThumbnailsQuery


class Thumbnails:
    def __init__(self, session: Session) -> None:
        self.preview = LivePicture()
        self._session = session
        self._asked = ThumbnailsQuery()
        self._size = (0, 0)  # of the picture that is wanted
        self._cells: tuple[str, ...] = ()  # the layers that the picture has

    def tick(self, visible: bool) -> bool:
        """Whether a new picture has come. None is made while they cannot be seen."""
        session, show = self._session, self._session.show
        wanted = ThumbnailsQuery()
        if visible and show.layers and self._size != (0, 0):
            wanted = ThumbnailsQuery(self.preview.path, tuple(show.layers))
        if show.stage == "running" and wanted != self._asked:
            self._asked = wanted
            session.post(wanted)
        elif show.stage in ("starting", "ended"):  # a new supervisor has been asked nothing
            self._asked = ThumbnailsQuery()
        return bool(wanted.path) and self.preview.arrived()

    def prepare(self, width: float, height: float) -> None:
        """Call it before `draw`, with the size of each in points."""
        count = max(len(self._session.show.layers), 1)
        scale = min(imgui.get_io().display_framebuffer_scale.x, LARGEST[0] / count / width)
        self._size = max(int(width * scale), 1) * count, max(round(height * scale), 16)
        self.preview.want(*self._size)
        if (pixels := self.preview.pixels) is not None:
            self.preview.texture()  # even if no strip is in view, so that the next can come
            # One of another size was made for other layers, or other strips.
            if pixels.shape[1::-1] == self._size:
                self._cells = self._asked.layers or self._cells

    def draw(self, layer: str, place: Place) -> None:
        draw = imgui.get_window_draw_list()
        if layer in self._cells:
            cell, count = self._cells.index(layer), len(self._cells)
            half = 0.5 / self._size[0]  # a pixel, so that no neighbour shows at the edge
            part = (cell / count + half, 0), ((cell + 1) / count - half, 1)
            draw.add_image_rounded(self.preview.texture(), *place.corners, *part, theme.WHITE, 4)
        else:
            draw.add_rect_filled(*place.corners, theme.BACK, 4)

    def close(self) -> None:
        self.preview.close()
