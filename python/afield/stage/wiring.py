"""Makes the parts of a stage, each from those before it. No part refers back to the whole.

`Stage` is the only class that derives from this one, and it adds the frame.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from afield import _context
from afield.api import canvas as canvases
from afield.protocol.message import Reply
from afield.protocol.opening import Opening, Resume
from afield.protocol.reports import Report
from afield.protocol.vitals import Vitals
from afield.set.live_set import LiveSet
from afield.sheet import duration
from afield.stage import lone
from afield.stage.box_errors import BoxErrors
from afield.stage.boxes import Boxes
from afield.stage.calls import Calls
from afield.stage.checkpoints import Checkpoints
from afield.stage.clock import Clock
from afield.stage.console import ConsoleWriter
from afield.stage.context import StageContext
from afield.stage.dependencies import Dependencies
from afield.stage.edits import Edits
from afield.stage.execution import Executor
from afield.stage.faults import Faults
from afield.stage.handle import Handles
from afield.stage.hangs import Hangs
from afield.stage.jobs import Jobs
from afield.stage.lifecycle import Lifecycle
from afield.stage.memory_watch import MemoryWatch
from afield.stage.modules import Modules
from afield.stage.options import StageOptions
from afield.stage.origins import Origins
from afield.stage.own_names import OwnNames
from afield.stage.page import Precision
from afield.stage.parameters import Parameters
from afield.stage.rearranging import Rearranger
from afield.stage.rebuilds import Rebuilds
from afield.stage.reporter import Reporter
from afield.stage.reruns import Reruns
from afield.stage.reseeding import Reseeder
from afield.stage.runs import Runs
from afield.stage.seeds import Seeds
from afield.stage.snapshots.restoring import Restorer
from afield.stage.snapshots.walking import Walker
from afield.stage.startup import Startup
from afield.stage.steps import Steps
from afield.stage.tasks import Tasks
from afield.stage.texts import Texts
from afield.stage.threads import Threads
from afield.stage.timeline import Timeline
from afield.stage.transaction import Transaction
from afield.stage.transactions import Transactions
from afield.stage.trials import Trials
from afield.stage.vocabulary import Vocabulary
from afield.stage.watchdog import Watchdog


class Wiring:
    def __init__(
        self,
        options: StageOptions,
        opening: Opening,
        report: Callable[[Report | Reply], None],
        vitals: Vitals,
    ) -> None:
        self.options = options
        resume = opening.resume or Resume()
        place = opening.canvas
        self.canvas: Any = canvases.configure(place.mode, place.size, place.monitor or 0, place.was)
        self.precision = Precision(self.canvas, opening.settings)
        self._seeds = Seeds(opening)
        self.watchdog = Watchdog(vitals)
        # Half of a report would spoil the link.
        self.report = partial(self.watchdog.uninterrupted, report)
        self._make_box_parts(opening, resume)
        self._make_edit_parts(opening, resume)
        self._make_state_parts()
        _context.install(self.context)
        self.live_set = LiveSet(self.boxes.settings, resume.set_state, opening.files, options.cue)
        checkpoints = Checkpoints(
            self.report,
            self.boxes,
            self.clock,
            self._parameters,
            self.texts,
            self.hangs,
            self.console,
            self.live_set.checkpoint,
            self.options.safe,
        )
        self.reporter = Reporter(
            self.report, self.boxes, self.clock, self.texts, self.console, checkpoints
        )

    def _make_box_parts(self, opening: Opening, resume: Resume) -> None:
        """The parts that run boxes."""
        options, settings = self.options, opening.settings
        root, live = options.root, options.mode == "live"
        self._faults = faults = Faults(root)
        self.clock = clock = Clock(duration(settings), resume)
        self._timeline = timeline = Timeline(clock)
        self.vocabulary = Vocabulary()
        self.names = names = OwnNames(self.vocabulary)
        self.calls = calls = Calls(names, faults, self.watchdog, opening.timeout)
        self.vocabulary["_cue"] = options.cue
        self.console = console = ConsoleWriter(
            self.report, lambda: calls.current.box.name, faults, live
        )
        self.boxes = boxes = Boxes(names, calls, timeline, settings)
        self.vocabulary.connect(names.shared, calls, clock, self.canvas, root, boxes)
        self._errors = errors = BoxErrors(boxes, calls, console)
        self._steps = steps = Steps(boxes, calls, clock, errors)
        self._memory = MemoryWatch(calls, console, self.watchdog, live)
        self._threads = Threads(console, faults)
        self.jobs = Jobs(calls, clock, errors, faults, self._threads, self.watchdog, options.mode)
        self._tasks = Tasks(calls, errors, steps)
        self._dependencies = dependencies = Dependencies(clock, options.mode == "replay")
        self._runs = runs = Runs(boxes, dependencies, names, timeline, console)
        parts = lone.StageParts(
            self.canvas, self.vocabulary, boxes, root, options.input, options.alpha
        )
        executor = Executor(calls, names, self._seeds, root, partial(lone.start, parts))
        begin = partial(
            Transaction, boxes, dependencies, executor, runs, steps, errors, names, clock
        )
        self._transactions = transactions = Transactions(begin, boxes, names, live)
        self.lifecycle = Lifecycle(
            boxes, transactions, steps, errors, calls, clock, timeline, options.safe
        )
        self._handles = Handles(
            boxes, self.lifecycle, transactions, calls, root, partial(lone.show, parts)
        )
        self._reruns = Reruns(boxes, dependencies, transactions, errors)
        self._parameters = Parameters(options, boxes, self._reruns, console, faults)

    def _make_state_parts(self) -> None:
        """The parts that look after kept state."""
        self.walker = Walker(self.options.root)
        self.restorer = Restorer(
            self.boxes,
            self.lifecycle,
            self.console,
            self.canvas,
            self.names.visible(lambda: self.calls.current.scope),
            self.walker,
            self.options.kept_folder,
        )

    def _make_edit_parts(self, opening: Opening, resume: Resume) -> None:
        """The parts that take the sheet's text and settings, and the changes to them."""
        options, boxes, calls, errors = self.options, self.boxes, self.calls, self._errors
        transactions, lifecycle, reruns = self._transactions, self.lifecycle, self._reruns
        root, dependencies = options.root, self._dependencies
        self.texts = texts = Texts(options, boxes, self.console, self.report, opening.files)
        visible = self.names.visible(lambda: calls.current.scope)
        seeds, canvas = self._seeds, self.canvas
        self._modules = Modules(texts, calls, transactions, dependencies, seeds, root, visible)
        self._reseeder = Reseeder(boxes, texts, self._modules, transactions, lifecycle, canvas)
        self.origins = Origins(options, boxes, texts, self.clock, seeds, canvas)
        self.vocabulary["__import__"] = self._modules.import_
        self.context = StageContext(
            boxes,
            calls,
            transactions,
            self._steps,
            errors,
            texts,
            self.jobs,
            self._tasks,
            self.origins,
            self._reruns,
            # As in a replay, the cue's inputs are another stage's events.
            "replay" if options.cue else options.mode,
        )
        self.hangs = hangs = Hangs(boxes, texts, resume.hung)
        rebuilds = Rebuilds(texts, errors, dependencies, self._faults)
        self._trials = trials = Trials(
            texts, boxes, transactions, lifecycle, self._modules, dependencies, rebuilds, hangs
        )
        self._startup = Startup(
            options, texts, boxes, transactions, lifecycle, errors, self._timeline, trials, hangs
        )
        self.edits = Edits(
            texts,
            boxes,
            self._handles,
            self._runs,
            transactions,
            errors,
            trials,
            rebuilds,
            reruns,
            hangs,
            self.context.reload,
        )
        self._rearranger = Rearranger(
            boxes, self.names, lifecycle, reruns, self.edits, options.settings_file
        )
