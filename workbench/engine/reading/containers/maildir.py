"""Maildir, which keeps a mail folder's messages in "cur" and "new"."""

from workbench.engine.reading.formats.mail import is_mail
from workbench.engine.reading.source import RelativeSource


def as_mail_folders(files: list[RelativeSource]) -> list[RelativeSource]:
    """A Maildir's messages, each directly in its mail folder. Any other files are returned as they are."""
    messages = [(source, path) for source, path in files if path[-2:-1] in (("cur",), ("new",))]
    if 2 * len(messages) <= len(files) or not any(is_mail(source.head) for source, _ in messages[:5]):
        return files
    folders = {path[:-2] for _, path in messages}
    tops = {folder[:-1] for folder in folders if folder}

    def named(folder: tuple[str, ...]) -> tuple[str, ...]:
        return (*folder, "Inbox") if folder in tops else (*folder[:-1], *(f.lstrip(".") for f in folder[-1:]))

    return [(source, (*named(path[:-2]), path[-1])) for source, path in messages]
