"""Bytes to whole lines of UTF-8, whatever the compression, encoding and line ends."""

import codecs
import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa

from posetra import limits
from posetra.errors import InputError, LimitError, excerpt

CHUNK_BYTES = 1 << 20
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1e]")
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@dataclass(frozen=True)
class File:
    """Bytes that can be read any number of times."""

    name: str
    open: Callable[[], IO[bytes]]
    encoding: str | None = None

    @property
    def suffix(self) -> str:
        """The lower-case extension, beneath that of any compression."""
        match = re.search(r"\.(\w+?)(\.gz|\.gzip|\.zst|\.zstd)?$", self.name.lower())
        return match[1] if match else ""

    def blocks(self) -> Iterator[bytes]:
        """The content, decompressed."""
        with self.open() as raw:
            magic = raw.read(4)
            raw.seek(0)
            stream: Any = raw
            if magic[:2] == b"\x1f\x8b":
                stream = gzip.GzipFile(fileobj=raw)
            elif magic == b"\x28\xb5\x2f\xfd":
                stream = pa.CompressedInputStream(pa.PythonFile(raw, "r"), "zstd")
            try:
                while block := stream.read(CHUNK_BYTES):
                    yield block
            except (OSError, EOFError, zlib.error) as error:
                raise damaged(self.name, error) from error

    def chunks(self) -> Iterator[bytes]:
        """UTF-8 text in pieces of whole lines, each line ending in a line feed."""
        decoder, rest = _Decoder(self.name), b""
        for block in self._narrow_blocks():
            data = rest + block
            # A final carriage return waits: its line feed may open the next block.
            end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, len(data) - 1)) + 1
            rest = data[end:]
            if len(rest) > limits.LINE_BYTES:
                raise line_too_long(self.name)
            if end:
                yield decoder.clean(data[:end])
        if rest := rest.rstrip(b"\x1a"):
            yield decoder.clean(rest + b"\n")

    def lines(self) -> list[str]:
        """All the lines of a small file."""
        return b"".join(self.chunks()).decode().split("\n")[:-1]

    def _narrow_blocks(self) -> Iterator[bytes]:
        """The content, turned to UTF-8 if the encoding is stated or has wide characters."""
        decoder, encoding = None, self.encoding
        try:
            for number, block in enumerate(self.blocks()):
                if number == 0 and (encoding := encoding or _wide_encoding(block)):
                    b"a".decode(encoding, "ignore")  # Refuses codecs that are not for text.
                    decoder = codecs.getincrementaldecoder(encoding)()
                yield decoder.decode(block).encode() if decoder else block
            if decoder:
                decoder.decode(b"", final=True)
        except LookupError:
            raise InputError(
                f"--encoding {excerpt(encoding)} is unknown. Give one such as utf-8 or cp1252."
            ) from None
        except UnicodeError:
            raise InputError(
                f"{self.name} is not valid {encoding} text: it may be cut short or binary. "
                "Save it again as UTF-8, or give its --encoding."
            ) from None


def damaged(name: str, error: object) -> InputError:
    """The error for a container that cannot be decoded."""
    reason = str(error).strip().split("\n")[0][:160]
    return InputError(f"{name} is damaged or cut short ({reason}). Copy or export it again.")


def line_too_long(name: str) -> LimitError:
    """The error for a line or a quoted value past the limit."""
    return LimitError(
        f"{name} has a line longer than the limit of {limits.LINE_BYTES >> 20} MiB. "
        "Check that it is text with one record a line, and that its quotes are closed."
    )


def _wide_encoding(start: bytes) -> str | None:
    for mark, encoding in _BOMS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[0:4096:2], start[1:4096:2]
    if odd.count(0) > 0.6 * len(odd) and not even.count(0):
        return "utf-16-le"
    if even.count(0) > 0.6 * len(even) and not odd.count(0):
        return "utf-16-be"
    return None


class _Decoder:
    """Tells UTF-8 from Windows-1252 at the first byte that is not ASCII, and holds to that."""

    def __init__(self, name: str) -> None:
        self.name, self.encoding, self.first = name, "", True

    def clean(self, data: bytes) -> bytes:
        if b"\0" in data or (self.first and len(_CONTROL.findall(data, 0, 4096)) > 4):
            raise InputError(
                f"{self.name} is not text (it has NUL or control bytes), nor a container that "
                "Posetra reads. Give CSV or text, Parquet, Arrow, JSON Lines or xlsx."
            )
        self.first = False
        if not data.isascii():
            data = self._utf8(data).replace(codecs.BOM_UTF8, b"")
        if b"\r" in data:
            data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return data

    def _utf8(self, data: bytes) -> bytes:
        readable = data.decode("utf-8", "ignore")
        invalid = len(data) - len(readable.encode())
        wide = len(readable) - len(readable.encode("ascii", "ignore"))
        self.encoding = self.encoding or ("utf-8" if wide >= invalid else "cp1252")
        if self.encoding == "utf-8" and not invalid:
            return data
        if self.encoding == "cp1252" and wide < invalid:
            try:
                return data.decode("cp1252").encode()
            except UnicodeError:
                pass
        raise InputError(
            f"{self.name} is neither all UTF-8 nor all Windows-1252. "
            "Save it again as UTF-8, or give its --encoding."
        )
