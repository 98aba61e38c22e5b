"""Asking for a report's title and tables."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from workbench.engine.applying.timeline import OVER_TIME
from workbench.engine.workflows.batch_report import breakdown_columns, usual_title
from workbench.gui.dialogs.prompts import Question
from workbench.gui.state.app_state import AppState
from workbench.gui.state.applying import ApplyingState
from workbench.gui.tabs.apply.saving import export_summary
from workbench.gui.widgets.basic import having, label, literal
from workbench.gui.widgets.layouts import row

_ABOUT = (
    "The report says what changed, gives every class's share with typical texts, and says how far to trust "
    "it. Save it as Word to edit it, as PDF or a web page to send it, or as Excel for its tables."
)


class ReportDialog(Question):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        applying = state.part(ApplyingState)
        assert applying.outcome is not None
        timeline = applying.outcome.timeline
        title = having(
            QLineEdit(applying.title, placeholderText=usual_title(timeline)), accessibleName="Title"
        )
        tables: dict[tuple[str, ...], QCheckBox] = {}
        for name in breakdown_columns(timeline):
            tables[(name,)] = QCheckBox(literal(f"Add a table by {name:.40}"))
            if len(timeline.periods) > 1:
                tables[OVER_TIME, name] = QCheckBox(literal(f"Add a table by {timeline.unit} and {name:.40}"))
        for by, box in tables.items():
            box.setChecked(by in (applying.by, *applying.breakdowns))

        def write() -> None:
            applying.title = title.text()
            applying.breakdowns = [by for by, box in tables.items() if box.isChecked()]
            # The table of the Shares tab goes in too, unless the user has just taken its tick away.
            export_summary(parent, state, with_shares_tab=applying.by not in tables)

        super().__init__(
            parent,
            "Write the report",
            _ABOUT,
            "Save…",
            write,
            row(label("Title"), title),
            *tables.values(),
        )
        self.title, self.tables = title, tables
        title.setFocus()
