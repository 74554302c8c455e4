"""The sheet format: which files are boxes, and how sheet.toml is read and saved."""

from afield.sheet.folder import Sheet
from afield.sheet.gallery import copy_demo, create, gallery
from afield.sheet.names import (
    BoxFiles,
    box_of,
    boxes_in,
    check_name,
    is_source,
    is_stray,
    natural_key,
)
from afield.sheet.settings import (
    Settings,
    box_settings,
    default_frame,
    duration,
    frame_rate,
    layer_order,
    parse_settings,
    place_boxes,
    sheet_order,
    with_seed,
)
from afield.sheet.text import Conflict, read_text, write_text

__all__ = [
    "BoxFiles",
    "Conflict",
    "Settings",
    "Sheet",
    "box_of",
    "box_settings",
    "boxes_in",
    "check_name",
    "copy_demo",
    "create",
    "default_frame",
    "duration",
    "frame_rate",
    "gallery",
    "is_source",
    "is_stray",
    "layer_order",
    "natural_key",
    "parse_settings",
    "place_boxes",
    "read_text",
    "sheet_order",
    "with_seed",
    "write_text",
]
