"""The Features menu: templates of the user's own."""

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.features.templates.files import write_starter
from workbench.gui.dialogs.prompts import ask_files, ask_save_path
from workbench.gui.shell.services import Services
from workbench.gui.widgets.actions import Action, MenuEntry


def _new_template(app: Services) -> None:
    title = "Name a new template file, or choose one that exists"
    path = ask_save_path(app.window, title, "my_features", {".py": "Python file"}, replaces=False)
    try:
        if path and not path.exists():
            write_starter(path)
    except WorkbenchError as error:
        app.state.complain(error)
    else:
        if path:
            app.template_files.use(str(path))


def _use_files(app: Services) -> None:
    for path in ask_files(app.window, "Choose a template file to run", "Python files (*.py)"):
        app.template_files.use(path)


ENTRIES: list[MenuEntry[Services]] = [
    Action(
        "new-template",
        "&New template…",
        _new_template,
        help="Create a Python file in which to write your own feature. Workbench trains again each time "
        "you save it.",
    ),
    Action("use-template-file", "&Use a template file…", _use_files),
]
