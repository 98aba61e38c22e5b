"""The menu bar, in its order. Every menu loads at launch, so each imports a dialog only to show it."""

from workbench.gui.shell.menus import corpus, edit, experiment, features, file, help, lessons, view

MENUS = {
    "&File": file.ENTRIES,
    "&Edit": edit.ENTRIES,
    "&Corpus": corpus.ENTRIES,
    "Fe&atures": features.ENTRIES,
    "E&xperiment": experiment.ENTRIES,
    "&Lessons": lessons.ENTRIES,
    "&View": view.ENTRIES,
    "&Help": help.ENTRIES,
}
