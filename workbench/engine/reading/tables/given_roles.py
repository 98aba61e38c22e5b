"""The roles that need no guessing: those of the user's options, of an earlier file and of the file itself."""

from workbench.engine.base.errors import WorkbenchError
from workbench.engine.base.messages import Mention
from workbench.engine.base.phrases import quoted
from workbench.engine.reading.options import NO_LABELS, Ambiguous
from workbench.engine.reading.session import Session
from workbench.engine.reading.table import RawTable


def _column_named(table: RawTable, wanted: str, option: Mention) -> str:
    for name in sorted(table.names, key=lambda name: name != wanted):
        if name.casefold() == " ".join(wanted.split()).casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(table.names):
        return table.names[int(wanted) - 1]
    raise Ambiguous(
        f'{table.source_name} has no column "{wanted}".',
        "Give {option} one of {names}, or a number counted from 1.",
        option=option,
        names=quoted(table.names),
    )


def given_roles(table: RawTable, session: Session) -> dict[str, str]:
    options, like = session.options, session.like
    roles = {name: role for name, role in options.roles.items() if name in table.names}
    for role in ("text", "label", "group", "target"):
        option = Mention(f"{role}_column")
        given, named = getattr(options, option.option), {}
        for wanted in (
            ()
            if given is None or (role, given) == ("label", NO_LABELS)
            else given
            if isinstance(given, tuple)
            else (given,)
        ):
            try:
                name = _column_named(table, str(wanted), option)
            except Ambiguous:
                if session.labelled or role == "text":
                    raise
                continue
            if name not in options.roles and name in roles:
                raise WorkbenchError(
                    f'"{name}" in {table.source_name} cannot be both the {roles[name]} and the {role}.',
                    "Give {option} another column.",
                    option=option,
                )
            named[name] = role
        if named:
            roles = {other: its for other, its in roles.items() if its != role} | named
    inherited = like.roles if like and table.has_header else {}
    for declared in (inherited, table.roles):
        taken = set(roles.values()) - {"field", "ignored"}
        roles = {
            name: role for name, role in declared.items() if name in table.names and role not in taken
        } | roles
    for role in ("label", "group", "target", "id", "part"):
        columns = [name for name, its in roles.items() if its == role]
        if len(columns) > 1:
            raise Ambiguous(f"{table.source_name}: only one of {quoted(columns)} can be the {role}.")
    if options.label_column == NO_LABELS:
        return {name: "field" if role == "label" else role for name, role in roles.items()}
    return roles
