"""The key that a server may want. It is looked up for each sending, and is kept in no file of ours."""

import contextlib
import os
from dataclasses import dataclass, field

from workbench.engine.asking.server import Server
from workbench.engine.base.errors import WorkbenchError

VARIABLE = "WORKBENCH_API_KEY"
KEYRING = "the system's keyring"
_SERVICE = "Workbench"


@dataclass(frozen=True)
class ApiKey:
    secret: str = field(default="", repr=False)
    # Where it was found, in words.
    source: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "secret", self.secret.strip())
        # The HTTP library would refuse such a key with a message that quotes it.
        if not (self.secret.isascii() and self.secret.isprintable()):
            raise WorkbenchError(
                f"The key from {self.source} has a line break or an unusual letter in it. Copy it again."
            )

    def __bool__(self) -> bool:
        return bool(self.secret)

    def hidden_in(self, text: str) -> str:
        """A server may quote the key. A very short one is only a stand-in, and is a part of many words."""
        return text.replace(self.secret, "[key]") if len(self.secret) > 5 else text


NO_KEY = ApiKey()


def key_for(server: Server) -> ApiKey:
    """The key that would go to this server. Say where it is from, before the user agrees to send it."""
    if os.environ.get(VARIABLE, "").strip():
        return ApiKey(os.environ[VARIABLE], VARIABLE)
    import keyring

    # Many servers need no key, and many Linux machines have no keyring.
    with contextlib.suppress(keyring.errors.KeyringError):
        return ApiKey(keyring.get_password(_SERVICE, server.address) or "", KEYRING)
    return NO_KEY


def remember_key(server: Server, key: ApiKey) -> None:
    import keyring

    try:
        keyring.set_password(_SERVICE, server.address, key.secret)
    except keyring.errors.KeyringError:
        raise WorkbenchError(
            "The key cannot be remembered, since this computer's keyring is missing or locked. "
            "Go on without remembering it."
        ) from None


def forget_key(server: Server) -> None:
    import keyring

    try:
        keyring.delete_password(_SERVICE, server.address)
    except keyring.errors.KeyringError:
        raise WorkbenchError("The keyring would not delete the key. Unlock it, and try again.") from None
