"""A store's key: derived from its passphrase, or typed as its recovery key."""

import hashlib
import hmac
import os
import re
import unicodedata
from dataclasses import dataclass, field

from argon2.low_level import Type, hash_secret_raw

SALT_BYTES = 16
#: SQLCipher encrypts and seals a file in pages of this size.
PAGE_BYTES = 4096
_KEY_BYTES = 32
# Part of the file format: the file does not record them.
_ARGON2_PASSES, _ARGON2_KIB, _ARGON2_LANES = 3, 256 * 1024, 2


@dataclass(frozen=True)
class StoreKey:
    raw: bytes = field(repr=False)
    salt: bytes

    @classmethod
    def derive(cls, passphrase: str, salt: bytes) -> "StoreKey":
        secret = unicodedata.normalize("NFC", passphrase).encode("utf-8", "surrogateescape")
        raw = hash_secret_raw(secret, salt, _ARGON2_PASSES, _ARGON2_KIB, _ARGON2_LANES, _KEY_BYTES, Type.ID)
        return cls(raw, salt)

    @classmethod
    def fresh(cls, passphrase: str) -> "StoreKey":
        return cls.derive(passphrase, os.urandom(SALT_BYTES))

    @classmethod
    def from_recovery_key(cls, text: str, salt: bytes) -> "StoreKey | None":
        digits = re.sub(r"[\s-]", "", text)
        return cls(bytes.fromhex(digits), salt) if re.fullmatch(r"[0-9a-fA-F]{64}", digits) else None

    @property
    def recovery_key(self) -> str:
        return self.raw.hex("-", 4).upper()

    @property
    def proof(self) -> str:
        """Shows another holder of the key that one has it too, and opens nothing."""
        return hmac.digest(self.raw, b"khive agent", "sha256").hex()

    def answers_to(self, secret: str) -> bool:
        """Whether `secret` is its recovery key or its passphrase."""
        return self == self.from_recovery_key(secret, self.salt) or self == self.derive(secret, self.salt)

    def has_sealed(self, page: bytes, number: int) -> bool:
        """Whether the page ends in the HMAC that SQLCipher 4 gives it under this key."""
        key = hashlib.pbkdf2_hmac("sha512", self.raw, bytes(byte ^ 0x3A for byte in self.salt), 2, _KEY_BYTES)
        return hmac.compare_digest(hmac.digest(key, page[:-64] + number.to_bytes(4, "little"), "sha512"), page[-64:])

    @property
    def pragma(self) -> str:
        # With the salt spelled out, a new file starts with it. Otherwise SQLCipher would draw its own, and the
        # passphrase would no longer lead to the key.
        return f"PRAGMA key = \"x'{self.raw.hex()}{self.salt.hex()}'\""
