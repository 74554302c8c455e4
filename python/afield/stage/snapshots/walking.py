"""Finds the way to things inside a kept value, and to the same places in a new one."""

import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from afield.platform.paths import is_inside
from afield.stage.faults import is_ours
from afield.stage.snapshots.format import Route

#: Deriving from their classes adds nothing that could not be copied.
_HARMLESS = ("builtins", "typing", "abc", "enum", "collections", "afield.api.vectors")
_LEAVES = frozenset({int, float, bool, str, bytes, complex, type(None)})


class Walker:
    """`root` is the sheet's folder."""

    def __init__(self, root: str) -> None:
        self._folder = root
        self._open: dict[type, bool] = {}

    def is_the_sheets(self, defined: Any) -> bool:
        """Whether a box, or a module in the sheet's folder, defines this class or function."""
        name = defined.__module__
        if name == "__main__":
            return True
        file = getattr(sys.modules.get(name), "__file__", None) or ""
        # The folder of a lone file may hold libraries too.
        return is_inside(file, self._folder) and not ("-packages" in file or is_ours(file))

    def is_open(self, kind: type) -> bool:
        """Whether it is a container or a plain object, whose parts are saved one by one.

        A library's object is saved whole or not at all, since its parts may be tied to one another.
        """
        if kind not in self._open:
            plain = self.is_the_sheets(kind) and all(
                self.is_the_sheets(base) or base.__module__ in _HARMLESS for base in kind.__mro__
            )
            container = issubclass(kind, dict | list | tuple | set | deque | SimpleNamespace)
            self._open[kind] = plain or container
        return self._open[kind]

    def routes(self, value: Any, wanted: Iterable[object]) -> dict[int, Route]:
        """The shortest route to each of `wanted` that has one, by its id."""
        left = set(map(id, wanted))
        found: dict[int, Route] = {}
        seen = {id(value)}
        queue: deque[tuple[Any, Route]] = deque([(value, [])])
        while left and queue:
            thing, route = queue.popleft()
            if id(thing) in left:
                left.remove(id(thing))
                found[id(thing)] = route
                continue
            for step, child in self._children(thing):
                if type(child) not in _LEAVES and id(child) not in seen:
                    seen.add(id(child))
                    queue.append((child, [*route, step]))
        return found

    def follow(self, value: Any, routes: Iterable[Route | None], missing: object) -> list[Any]:
        """What lies at the end of each route, or `missing`."""
        children: dict[int, dict[str | int, Any]] = {}

        def end_of(route: Route) -> Any:
            thing = value
            for step in route:
                if id(thing) not in children:
                    children[id(thing)] = dict(self._children(thing))
                thing = children[id(thing)].get(step, missing)
            return thing

        return [missing if route is None else end_of(route) for route in routes]

    def _children(self, thing: Any) -> Iterator[tuple[str | int, Any]]:
        if not self.is_open(type(thing)):
            return
        if isinstance(thing, dict):
            yield from ((f"[{key!r}]", item) for key, item in thing.items())
        elif isinstance(thing, list | tuple | deque):
            yield from enumerate(thing)
        if isinstance(thing, defaultdict):
            yield ".default_factory", thing.default_factory
        yield from ((f".{name}", item) for name, item in attributes_of(thing).items())


def attributes_of(thing: Any) -> dict[str, Any]:
    """Those in its `__dict__` and in its slots."""
    state: Any = object.__getstate__(thing)
    return {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else state or {}
