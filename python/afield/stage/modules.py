"""Imports the sheet's own modules from the text that the stage was sent, and reloads them."""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from afield import _engine
from afield.platform.paths import is_inside, joined
from afield.stage.calls import Calls
from afield.stage.chance import drawing_from
from afield.stage.code import register
from afield.stage.dependencies import Dependencies
from afield.stage.field_imports import FieldFinder
from afield.stage.part import Part
from afield.stage.seeds import Seeds
from afield.stage.texts import Texts
from afield.stage.transactions import Transactions
from afield.stage.undo import UndoLog


class SheetFinder:
    """Finds the sheet's modules for Python's `import`. The stage installs two.

    The last finder looks in the sheet's folder, so that a file there hides no installed module.
    The `first` looks in those of the sheet's folders that a box has put on `sys.path`.
    """

    def __init__(self, modules: Modules, root: str, first: bool) -> None:
        self._modules = modules
        self._root = root
        self._first = first
        # On Windows, Python's own folder is on `sys.path`, and its `lib` passes for a package.
        homes = {sys.prefix, sys.base_prefix} & {*sys.path}
        self._not_packages = {it.name for home in homes for it in Path(home).glob("*/")}

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        folders = [self._root]
        bare = not self._first or name in self._not_packages
        if not bare:
            paths = (os.path.abspath(it) for it in sys.path if "site-packages" not in str(it))
            folders = [it for it in paths if is_inside(f"{it}/", self._root)]
        specs = (self._modules.spec(name, folder, bare) for folder in folders)
        return next(filter(None, specs), None)


class Modules(Part):
    """`shared` is what `__main__` is to hold."""

    _texts: Texts
    _calls: Calls
    _transactions: Transactions
    _dependencies: Dependencies
    _seeds: Seeds
    _root: str
    _shared: Mapping[str, Any]

    def __post_init__(self) -> None:
        #: What each loaded module's top level made, which lasts until it is loaded again.
        self._loaded: dict[str, _engine.Run] = {}
        #: The module that was loaded from each file.
        self._names: dict[str, str] = {}
        #: The loaded modules that import each one.
        self._importers: dict[str, set[str]] = {}
        self._builtins = vars(builtins) | {"__import__": self.import_}
        self._finders: list[Any] = [
            *(SheetFinder(self, self._root, first) for first in (True, False)),
            FieldFinder(),
        ]
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self._finders[0])
        sys.meta_path += self._finders[1:]
        # Boxes' classes and functions say that they are in __main__, and pickle looks there.
        self._main, sys.modules["__main__"] = sys.modules["__main__"], _Main(self._shared)

    def spec(self, name: str, folder: str, bare: bool) -> ModuleSpec | None:
        """With `bare`, a folder that has no __init__.py is a package too."""
        parent = name.rpartition(".")[0]
        if parent and parent not in self._loaded:
            return None
        stem = joined(folder, *name.split("."))
        package = f"{stem}/__init__.py"
        origin = next((it for it in (package, f"{stem}.py") if _engine.fileExists(it)), None)
        if origin is None and not ((bare or parent) and self._texts.has_folder(stem)):
            return None
        # A package has no search path, so that Python's own finder leaves its modules to ours.
        loader: Any = self
        return ModuleSpec(name, loader, origin=origin, is_package=origin in (None, package))

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's default will do."""

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        native = self._loaded[name] = _engine.Run(self._calls.current.box.native)
        self._note(name, None)
        if (transaction := self._transactions.current) is not None:
            transaction.on_roll_back(lambda: self._unload(name, native).rollBack())
            transaction.on_commit(native.commit)
        file = module.__spec__ and module.__spec__.origin
        if not file:
            return
        module.__file__ = file
        vars(module)["__builtins__"] = self._builtins
        self._texts.follow(file)
        self._names[self._texts.relative(file)] = name
        text = _engine.readFile(file).decode("utf-8-sig")
        register(file, text)
        outer = _engine.Run.setCurrent(native)
        try:
            with drawing_from(self._seeds.for_module(name, self._calls.current.chance)):
                exec(compile(text, file, "exec", dont_inherit=True), vars(module))
        except BaseException:
            self._unload(name, native).rollBack()
            raise
        finally:
            _engine.Run.setCurrent(outer)

    def import_(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """`__import__`, which also notes who depends on the sheet's modules."""
        module = builtins.__import__(name, globals, locals, fromlist or (), level)
        full = module.__name__ if fromlist else name
        if full in self._loaded:
            parts = full.split(".")
            outer = (".".join(parts[:count]) for count in range(1, len(parts) + 1))
            inner = (f"{full}.{item}" for item in fromlist or ())
            for each in self._loaded.keys() & {*outer, *inner}:
                self._note(each, (globals or {}).get("__name__"))
        return module

    def reload(self, paths: Iterable[str], transaction: UndoLog) -> set[str]:
        """Forget these files' modules and their importers. Returns them as a run's inputs."""
        waiting = [self._names[path] for path in paths if path in self._names]
        dropped: set[str] = set()
        while waiting:
            name = waiting.pop()
            if name in self._loaded:
                dropped.add(f"module:{name}")
                waiting += self._importers.get(name, ())
                waiting += [it for it in self._loaded if it.startswith(f"{name}.")]
                self._set_aside(name, transaction)
        return dropped

    def close(self) -> None:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder not in self._finders]
        sys.modules["__main__"] = self._main
        for name, native in list(self._loaded.items()):
            self._unload(name, native).retire()

    def _note(self, name: str, importer: str | None) -> None:
        if importer in self._loaded:
            self._importers.setdefault(name, set()).add(importer)
        else:
            run, transaction = self._calls.current, self._transactions.current
            committed = transaction is None or run not in transaction.runs
            self._dependencies.add_input(run, f"module:{name}", committed)

    def _set_aside(self, name: str, transaction: UndoLog) -> None:
        native, module = self._loaded[name], sys.modules.get(name)
        self._unload(name, native).suspend()

        def undo() -> None:
            native.resume()
            self._loaded[name] = native
            if module is not None:
                sys.modules[name] = module
                parent, _, last = name.rpartition(".")
                if parent in sys.modules:
                    setattr(sys.modules[parent], last, module)

        transaction.on_roll_back(undo)
        transaction.on_commit(native.retire)

    def _unload(self, name: str, native: _engine.Run) -> _engine.Run:
        if self._loaded.get(name) is native:
            del self._loaded[name]
            module = sys.modules.pop(name, None)
            parent, _, last = name.rpartition(".")
            if parent in sys.modules and vars(sys.modules[parent]).get(last) is module:
                vars(sys.modules[parent]).pop(last, None)
        return native


class _Main(ModuleType):
    def __init__(self, names: Mapping[str, Any]) -> None:
        super().__init__("__main__")
        self._names = names

    def __getattr__(self, name: str) -> Any:
        if name not in self._names:
            raise AttributeError(name)
        return self._names[name]
