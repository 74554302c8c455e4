"""Commands on sheet.toml's [[outputs]]. An output is named by its place in that list."""

from typing import Any

from afield.editor.session import Session
from afield.editor.show_state import ShowState
from afield.protocol.reports import Monitor
from afield.protocol.requests import OutputsQuery

Table = dict[str, Any]

#: What a table means where it has no such key. These are not written.
DEFAULTS: Table = {
    "region": [0.0, 0.0, 1.0, 1.0],
    "corners": [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]],
    "grid": [],
    "masks": [],
    "feather": 0.0,
    "blend": [0.0, 0.0, 0.0, 0.0],
    "gamma": 2.2,
    "test_card": False,
}


def on_monitors(show: ShowState) -> dict[int, Table]:
    """Those that go to a monitor, each with all of its keys."""
    tables = enumerate(show.settings.get("outputs", []))
    return {index: DEFAULTS | table for index, table in tables if "monitor" in table}


def monitor_of(show: ShowState, table: Table) -> Monitor | None:
    """None while it is not plugged in."""
    plugged = ((n, it) for n, it in enumerate(show.monitors) if it.name)
    return next((it for n, it in plugged if table["monitor"] in (n, it.name)), None)


def title(show: ShowState, index: int) -> str:
    tables = on_monitors(show)
    key, monitor = tables[index]["monitor"], monitor_of(show, tables[index])
    name = monitor.name if monitor else key if isinstance(key, str) else f"monitor {key}"
    return f"Output {list(tables).index(index) + 1}: {name}"


def add(session: Session) -> None:
    """On a monitor that has none if there is one, and for choice not on the first."""
    show = session.show
    taken = [monitor_of(show, table) for table in on_monitors(show).values()]
    plugged = [it for it in (*show.monitors[1:], *show.monitors[:1]) if it.name]
    monitor = min(plugged, key=taken.count).name if plugged else 0
    add_table(session, {"monitor": monitor})


def add_table(session: Session, table: Table) -> None:
    _write(session, "add an output", [*session.show.settings.get("outputs", []), table])


def remove(session: Session, index: int) -> None:
    tables = session.show.settings["outputs"]
    _write(session, "remove an output", tables[:index] + tables[index + 1 :])


def change(session: Session, label: str, changes: dict[int, Table]) -> None:
    """Give outputs these values, as one step of undo."""
    _write(session, label, changed(session.show, changes))


def try_out(session: Session, changes: dict[int, Table]) -> None:
    """Show the values, and save nothing. With none, show what is saved."""
    session.post(OutputsQuery(changed(session.show, changes)))


def side_by_side(session: Session, overlap: float) -> None:
    """Share the picture among the outputs from left to right. Neighbours have this share of their
    width in common, and fade into one another there."""
    tables = on_monitors(session.show)
    width = 1 / (len(tables) - overlap * (len(tables) - 1))
    for place, table in enumerate(tables.values()):
        table["region"] = [place * width * (1 - overlap), 0.0, width, 1.0]
    change(session, "lay the outputs side by side", _blended(tables))


def blend_overlaps(session: Session) -> None:
    change(session, "blend the overlaps", _blended(on_monitors(session.show)))


def _blended(tables: dict[int, Table]) -> dict[int, Table]:
    """Each edge fades over as much as it shares with the neighbour beyond it."""
    changes = {}
    for index, table in tables.items():
        own, blend = table["region"], [0.0] * 4
        for other in (it["region"] for it in tables.values()):
            ends = [[(it[axis], it[axis] + it[axis + 2]) for it in (own, other)] for axis in (0, 1)]
            shared = [min(a[1], b[1]) - max(a[0], b[0]) for a, b in ends]
            for axis, (mine, theirs) in enumerate(ends):
                # A neighbour lies along most of the edge, and reaches past it.
                if shared[axis] > 0 and shared[1 - axis] > own[3 - axis] / 2:
                    before = theirs[0] < mine[0] and theirs[1] < mine[1]
                    if before or (theirs[0] > mine[0] and theirs[1] > mine[1]):
                        side = 2 * axis + (not before)
                        blend[side] = max(blend[side], shared[axis] / own[axis + 2])
        changes[index] = {"region": own, "blend": blend}
    return changes


def changed(show: ShowState, changes: dict[int, Table]) -> list[Table]:
    """All the outputs, with these values. None takes a key away."""
    tables = [dict(table) for table in show.settings.get("outputs", [])]
    for index, values in changes.items():
        for key, value in values.items():
            tables[index][key] = _rounded(value)
            if tables[index][key] == DEFAULTS.get(key):
                del tables[index][key]
    return tables


def _rounded(value: Any) -> Any:
    """To less than a tenth of a pixel of any projector."""
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return round(float(value), 5) + 0.0 if isinstance(value, float) else value


def _write(session: Session, label: str, tables: list[Table]) -> None:
    if tables != session.show.settings.get("outputs", []):
        session.change(label, [(["outputs"], tables or None)])
