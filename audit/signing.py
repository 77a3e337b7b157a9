"""Signed statements. Free of Django, so that they can be checked with a public key alone.

The key has nothing to do with the server's secret, so rotating that spoils no signature.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import rfc8785
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from filelock import FileLock

Statement = dict[str, Any]


class Unproven(Exception):
    """A key, a signature or a signed file is not what it should be."""


class Signer:
    """The key in a folder, made on first use. Every key's public half stays there, under its id."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        file = folder / "private.pem"
        with FileLock(folder.with_suffix(".lock")):
            if not file.exists():
                _generate(file)
            key = serialization.load_pem_private_key(file.read_bytes(), password=None)
            assert isinstance(key, Ed25519PrivateKey)
            self._key = key
            self.key_id = key_id(key.public_key())
            self.public_file = folder / f"{self.key_id}.pub"
            if not self.public_file.exists():
                self.public_file.write_bytes(_pem(key.public_key()))

    def sign(self, statement: Mapping[str, Any]) -> Statement:
        body = {**statement, "key": self.key_id}
        return body | {"signature": self._key.sign(rfc8785.dumps(body)).hex()}


class Keyring:
    """The public keys that a check trusts."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._keys = {key_id(key): key for key in map(_public_key, files)}

    def __len__(self) -> int:
        return len(self._keys)

    def check(self, signed: Any) -> Statement:
        """The statement, if one of these keys signed it as it stands."""
        match signed:
            case {"signature": str(signature), "key": str(name)} if name in self._keys:
                body = {field: value for field, value in signed.items() if field != "signature"}
                try:
                    self._keys[name].verify(bytes.fromhex(signature), rfc8785.dumps(body))
                except (InvalidSignature, ValueError):
                    raise Unproven("it was changed after it was signed") from None
                return body
            case {"signature": str(), "key": str()}:
                raise Unproven("it was signed with another key")
        raise Unproven("it is not signed")


def key_id(key: Ed25519PublicKey) -> str:
    return hashlib.sha256(key.public_bytes_raw()).hexdigest()[:16]


def _generate(file: Path) -> None:
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    draft = file.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_bytes(pem)
    draft.rename(file)


def _pem(key: Ed25519PublicKey) -> bytes:
    return key.public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )


def _public_key(file: Path) -> Ed25519PublicKey:
    try:
        key = serialization.load_pem_public_key(file.read_bytes())
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise Unproven(f"{file} is not an Ed25519 public key in PEM form.")
    return key
