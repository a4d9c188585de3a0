"""What a new window opens, in the order that gets a map on screen soonest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from texview import ops
from texview.datasets.demo import FIRST_IMAGE
from texview.datasets.images import is_image_name
from texview.datasets.model import Rect, Source
from texview.gui.jobs import Lane
from texview.gui.window import MainWindow
from texview.ops.compiling import watch_compiler
from texview.project.opening import DEMO, open_set
from texview.project.project import Project

RESTORED = "texview did not close properly last time. Your unsaved work is back; save it to keep it."


def start(
    window: MainWindow,
    paths: Sequence[Path] = (),
    values: Mapping[str, object] | None = None,
    region: Rect | None = None,
) -> None:
    session = window.session
    session.set(**(values or {}))
    background = Lane(session.runner, policy="queue")
    background.submit(watch_compiler)
    if not paths or not is_image_name(paths[0]):
        session.open_image(Source(FIRST_IMAGE), region)

    def restored() -> None:
        window.banner.say(RESTORED, problem=False)
        window.show_workspace("classify" if session.project.queries else "training")

    window.recovery.restore(restored)
    window.documents.open(paths, region)
    untouched = session.texture_set

    def offer_demo(demo: Project) -> None:
        own = session.own_state
        if own.project.texture_set is untouched:
            session.update_own(project=replace(own.project, texture_set=demo.texture_set, origin=demo.origin))

    def after_first_map() -> None:
        mapping = window.explore.panes.mapping
        if not started and (window.explore.panes.map.map or mapping.problem or session.runner.idle):
            started.append(True)
            if session.own_state.project.texture_set is untouched:
                background.submit(partial(open_set, DEMO), offer_demo)
            background.submit(lambda: ops.warm_up.warm_up())

    started: list[bool] = []
    for lane in (window.explore.panes.mapping, session.documents):
        lane.state_changed.connect(after_first_map)
    session.runner.ticked.connect(after_first_map)
