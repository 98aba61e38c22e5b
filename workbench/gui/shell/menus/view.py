"""The View menu: the tabs, the theme and the size of text."""

from itertools import chain

from workbench.gui.shell.services import Services
from workbench.gui.state.settings import settings
from workbench.gui.tabs import WORKSPACES, Tab, Workspace
from workbench.gui.widgets.actions import Action, MenuEntry, Separator
from workbench.gui.widgets.theme import CHOICES


def _show(tab: Tab) -> Action[Services]:
    return Action(
        f"show:{tab.name}",
        tab.title,
        lambda app: app.navigation.open_tab(tab.name),
        shortcut=tab.shortcut,
    )


def _section(workspace: Workspace) -> list[MenuEntry[Services]]:
    return [*map(_show, workspace.tabs), Separator()]


def _toggle_larger_text(app: Services) -> None:
    settings().setValue("larger-text", larger := not app.themes.larger)
    app.themes.set_larger(larger)


def _theme(choice: str) -> Action[Services]:
    def choose(app: Services) -> None:
        settings().setValue("theme", choice)
        app.themes.choose(choice)

    return Action(
        f"theme-{choice}",
        f"&{choice.title()} theme",
        choose,
        checked=lambda app: app.themes.choice == choice,
        group="theme",
    )


ENTRIES: list[MenuEntry[Services]] = [
    *chain.from_iterable(map(_section, WORKSPACES)),
    *map(_theme, CHOICES),
    Separator(),
    Action(
        "larger-text",
        "Larger te&xt",
        _toggle_larger_text,
        shortcut="Ctrl+Shift+L",
        checked=lambda app: app.themes.larger,
    ),
]
