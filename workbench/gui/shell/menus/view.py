"""The View menu: the tabs and the theme."""

from collections.abc import Sequence

from workbench.gui.shell.services import Services
from workbench.gui.state.settings import settings
from workbench.gui.tabs import TABS, Tab
from workbench.gui.widgets.actions import Action, Entry, Separator
from workbench.gui.widgets.theme import CHOICES

_TAB_KEYS = tuple(f"Ctrl+{digit}" for digit in "1234567890")


def tab_actions(tabs: Sequence[Tab]) -> list[Action[Services]]:
    """The first ten take the digit keys, from left to right. The rest have no key."""
    keys = iter(_TAB_KEYS)
    return [_show(tab, next(keys, None)) for tab in tabs]


def _show(tab: Tab, key: str | None) -> Action[Services]:
    return Action(
        name=f"show-{tab.name}",
        text=tab.title,
        run=lambda app: app.navigation.show_tab(tab.name),
        shortcut=key,
    )


def _theme(choice: str) -> Action[Services]:
    def choose(app: Services) -> None:
        settings().setValue("theme", choice)
        app.themes.choose(choice)

    return Action(
        name=f"theme-{choice}",
        text=f"&{choice.title()} theme",
        run=choose,
        checked=lambda app: app.themes.choice == choice,
        group="theme",
    )


ENTRIES: list[Entry[Services]] = [*tab_actions(TABS), Separator(), *map(_theme, CHOICES)]
