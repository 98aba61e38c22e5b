"""The server that runs a language model."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from workbench.engine.base.errors import WorkbenchError

EXAMPLE_ADDRESS = "http://127.0.0.1:8080/v1"


def checked_address(typed: str) -> str:
    """The base address in its usual spelling. No refusal repeats it, since it may hold a password."""
    typed = typed.strip()
    try:
        parts = urlsplit(typed)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    # Letters from other alphabets could make one host look like another.
    if not (sound and typed.isascii() and typed.isprintable()) or " " in typed or "\\" in typed:
        raise WorkbenchError(
            f"That is not the address of a server. Give one such as {EXAMPLE_ADDRESS}, "
            "which starts with http:// or https://."
        )
    if "@" in parts.netloc or "?" in typed or "#" in typed:
        raise WorkbenchError(
            "A server's address may be saved in files, so it must hold no user name, password or key. "
            'Leave out what comes before "@" or after "?".'
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


@dataclass(frozen=True)
class Server:
    """The base address of an OpenAI-compatible API, and the name of a model that it offers."""

    address: str
    model: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "address", checked_address(self.address))
        object.__setattr__(self, "model", self.model.strip())
        if not self.model or not self.model.isprintable():
            raise WorkbenchError("Give the name of a model, as the server lists it.")

    @property
    def host(self) -> str:
        """With its port, if the address has one."""
        return urlsplit(self.address).netloc

    @property
    def is_local(self) -> bool:
        name = urlsplit(self.address).hostname or ""
        try:
            return name == "localhost" or ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False

    @property
    def unencrypted(self) -> bool:
        """Whether others on the network could read what is sent."""
        return self.address.startswith("http:") and not self.is_local
