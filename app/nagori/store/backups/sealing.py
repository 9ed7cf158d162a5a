"""How a depot's files are named, packed and, with a passphrase, encrypted."""

import hashlib
import hmac
import os
import unicodedata
import zlib
from dataclasses import dataclass

NONCE_BYTES = 12
MOST_BYTES = 500_000_000


@dataclass(frozen=True, repr=False)
class Seal:
    key: bytes = b""
    """Half for AES-256-GCM and half for the names; empty for no encryption."""

    @classmethod
    def of(cls, passphrase: str, salt: bytes) -> "Seal":
        from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

        # Another keyboard may type the same letters full-width, or with loose accents.
        typed = unicodedata.normalize("NFKC", passphrase).encode(errors="replace")
        return cls(Scrypt(salt, 64, n=1 << 17, r=8, p=1).derive(typed))

    def name_of(self, data: bytes) -> str:
        """With a key, nobody can tell from a name whether some known text is inside."""
        if self.key:
            return hmac.digest(self.key[32:], data, "sha256").hex()[:32]
        return hashlib.sha256(data).hexdigest()[:32]

    def closed(self, data: bytes) -> bytes:
        packed = zlib.compress(data)
        if not self.key:
            return packed
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        nonce = os.urandom(NONCE_BYTES)
        return nonce + AESGCM(self.key[:32]).encrypt(nonce, packed, None)

    def opened(self, data: bytes) -> bytes | None:
        """`None` if it is damaged."""
        if self.key:
            from cryptography.exceptions import InvalidTag
            from cryptography.hazmat.primitives.ciphers.aead import AESGCM

            try:
                data = AESGCM(self.key[:32]).decrypt(data[:NONCE_BYTES], data[NONCE_BYTES:], None)
            except (InvalidTag, ValueError):
                return None
        unpacker = zlib.decompressobj()
        try:
            plain = unpacker.decompress(data, MOST_BYTES)
        except zlib.error:
            return None
        return plain if unpacker.eof else None
