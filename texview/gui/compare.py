"""The Compare workspace: every descriptor in one table, sweeps, and a scatter of the samples."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QTabWidget

from texview.gui.controls import Form
from texview.gui.scatter import ScatterView
from texview.gui.session import Session
from texview.gui.study import Study
from texview.gui.sweep import SweepView
from texview.gui.table_panel import TablePanel
from texview.gui.thumbnails import Thumbnails
from texview.gui.view import Workspace
from texview.gui.widgets import column, label, row
from texview.learn import studies
from texview.project import snippets
from texview.project.project import Project
from texview.project.score_table import score_table
from texview.project.tables import trials_table


class DescriptorTable(Study):
    invitation = "Run all descriptors scores each one on the training set, without and with minvariance."

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Comparing", "Run all descriptors")
        self.table = TablePanel(session, "Descriptors", lambda: trials_table(self.trials))
        self.table.opened.connect(self._adopt)
        hint = label(
            "Click a heading to sort. Double-click a row to see it in Evaluate.", "muted", shrinks=True
        )
        protocol = Form(session, "protocol")
        protocol.controls["protocol"].setMinimumContentsLength(13)
        self.setLayout(column(row(self.run_button, protocol, (hint, 1)), self.remarks, (self.table, 1)))

    def plan(self, project: Project) -> tuple[snippets.Call, Callable[[], Iterator[studies.Trial]]]:
        call = snippets.Call("compare", snippets.shared_parameters(project.settings))
        return call, partial(studies.compare, project.texture_set, project.settings, project.store)

    def show_message(self, text: str) -> None:
        self.table.show_message(text)

    def draw(self) -> None:
        self.table.title.setText(f"Descriptors on {self.session.texture_set.name}{self.changed_settings}")
        self.table.show_rows(*score_table(self.trials))

    def _adopt(self, number: int) -> None:
        self.session.set(**self.trials[number].method.values, relight=False)
        self.session.workspace_wanted.emit("evaluate")


class Compare(Workspace):
    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__(session := thumbnails.session)
        self.descriptors, self.sweep, self.scatter = (
            DescriptorTable(session),
            SweepView(session),
            ScatterView(thumbnails),
        )
        self.tabs = QTabWidget()
        for view, name in (
            (self.descriptors, "Descriptors"),
            (self.sweep, "Sweep"),
            (self.scatter, "Scatter"),
        ):
            self.tabs.addTab(view, name)
        self.setLayout(column(self.tabs, margin=6))

    def snippet(self) -> snippets.Snippet:
        view = self.tabs.currentWidget()
        return (
            snippets.for_call(self.session.project, view.call())
            if isinstance(view, Study)
            else super().snippet()
        )
