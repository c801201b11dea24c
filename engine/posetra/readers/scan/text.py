"""Bytes to whole lines of UTF-8, whatever the compression, encoding and line ends."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any

import pyarrow as pa

from posetra import limits
from posetra.errors import InputError, LimitError, excerpt
from posetra.remedies import flag

CHUNK_BYTES = 1 << 20
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_WIDE_START = re.compile(rb"(?s).?\0|\xff\xfe|\xfe\xff")
_FIRST_NOT_ASCII = re.compile(rb"(?s)[\x80-\xff](.{0,65536}[\0-\x7f]|.*)")


@dataclass(frozen=True)
class File:
    """Bytes that can be read any number of times."""

    name: str
    open: Callable[[], IO[bytes]]
    encoding: str | None = None
    guesses: list[str] = field(default_factory=list)
    """The flags that were guessed for it. The encoding may show only deep into the file."""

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
            if magic.startswith(_GZIP):
                stream = gzip.GzipFile(fileobj=raw)
            elif magic == _ZSTD:
                stream = pa.CompressedInputStream(pa.PythonFile(raw, "r"), "zstd")
            try:
                while block := stream.read(CHUNK_BYTES):
                    yield block
            except (OSError, EOFError, zlib.error) as error:
                raise damaged(self.name, error) from error

    def seekable(self) -> IO[bytes]:
        """The open file, or its content in memory if it is compressed."""
        with self.open() as raw:
            compressed = raw.read(4).startswith((_GZIP, _ZSTD))
        return io.BytesIO(b"".join(self.blocks())) if compressed else self.open()

    def utf8_blocks(self) -> Iterator[bytes]:
        """The content as UTF-8."""
        blocks, decoder, encoding = self.blocks(), None, self.encoding
        try:
            for number, block in enumerate(blocks):
                wide = number == 0 and bool(_WIDE_START.match(block))
                if not decoder and (encoding or wide or not block.isascii()):
                    block += next(blocks, b"")  # A character may go on in the next block.
                    encoding = encoding or self._guess_encoding(block, wide)
                    b"a".decode(encoding, "ignore")  # Refuses codecs that are not for text.
                    decoder = codecs.getincrementaldecoder(encoding)()
                if decoder:
                    block = decoder.decode(block).replace("\ufeff", "").encode()
                if b"\0" in block:
                    raise self._not_text()
                yield block
            if decoder:
                decoder.decode(b"", final=True)
        except LookupError:
            raise InputError(
                f"The encoding {excerpt(encoding)} is unknown. Give one such as utf-8 or cp1252."
            ) from None
        except UnicodeError:
            raise InputError(
                f"{self.name} is not all {encoding} text: it may be cut short, or mix encodings. "
                f"Save it again as UTF-8, or give its {flag('encoding')}."
            ) from None

    def _guess_encoding(self, block: bytes, wide: bool) -> str:
        from charset_normalizer import from_bytes

        odd = None if wide else _FIRST_NOT_ASCII.search(block)
        others = ["cp1252"] if odd else ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
        # Lists of codes and names look nothing like prose, so no match is too untidy.
        matches = from_bytes(
            odd[0] if odd else block[:4096], cp_isolation=["utf_8", *others], threshold=math.inf
        )
        found = [match.encoding.replace("_", "-") for match in matches]
        if not found:
            raise self._not_text()
        if odd and "utf-8" in found:
            return "utf-8"
        self.guesses.append(flag("encoding", found[0]))
        return found[0]

    def _not_text(self) -> InputError:
        return InputError(
            f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252, or has NUL bytes in it. "
            f"Give its {flag('encoding')}, or give CSV, Parquet, Arrow, JSON or a workbook."
        )

    def chunks(self) -> Iterator[bytes]:
        """UTF-8 text in pieces of whole lines, each line ending in a line feed."""
        rest = b""
        for block in self.utf8_blocks():
            data = rest + block
            # Final carriage returns wait: their line feed may open the next block.
            end = max(data.rfind(b"\n"), data.rstrip(b"\r").rfind(b"\r")) + 1
            rest = data[end:]
            if len(rest) > limits.LINE_BYTES:
                raise line_too_long(self.name)
            if end:
                yield _with_line_feeds(data[:end])
        if rest := rest.rstrip(b"\x1a"):
            yield _with_line_feeds(rest + b"\n")

    def lines(self) -> list[str]:
        """All the lines of a small file."""
        return b"".join(self.chunks()).decode().split("\n")[:-1]


def _with_line_feeds(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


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
