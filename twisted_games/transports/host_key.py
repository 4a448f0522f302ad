"""The key by which SSH clients know the server."""

import os
from contextlib import suppress
from tempfile import NamedTemporaryFile

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from twisted.conch.ssh import keys


class BadHostKey(Exception):
    """A host key cannot be used. The message is one line that says why."""


def load(path: str) -> keys.Key:
    """Read the private key at `path`, making it if need be. Raises BadHostKey."""
    try:
        if not os.path.exists(path):
            _create(path)
        key: keys.Key = keys.Key.fromFile(path)
    except OSError as error:
        raise BadHostKey(f"cannot use the host key {path}: {error.strerror}") from None
    except Exception:  # Each key format has errors of its own.
        raise BadHostKey(f"{path} is not an SSH key without a passphrase") from None
    if key.isPublic():
        raise BadHostKey(f"{path} is a public key: give the private one")
    if key.type() == "DSA":
        raise BadHostKey(
            f"{path} is a DSA key, which signs with SHA-1: "
            "give an Ed25519, ECDSA or RSA key"
        )
    return key


def _create(path: str) -> None:
    """Write a new key, in a file that only its owner can read."""
    key = keys.Key(Ed25519PrivateKey.generate())
    # It is linked into place whole, since two servers may start in one folder.
    with NamedTemporaryFile(dir=os.path.dirname(path)) as file:
        file.write(key.toString("openssh"))
        file.flush()
        os.fsync(file.fileno())
        with suppress(FileExistsError):
            os.link(file.name, path)
