"""Bytes to whole lines of UTF-8, whatever the compression, encoding and line ends."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeAlias

import pyarrow as pa

from posetra import limits
from posetra.errors import InputError, LimitError, excerpt
from posetra.remedies import Remedy, flag

Partitions: TypeAlias = Mapping[str, str | None]
"""The columns that a Parquet file leaves to its folder or its log, each with its one value."""

CHUNK_BYTES = 1 << 20
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_WIDE_START = re.compile(rb"(?s)(?=.?\0|\xff\xfe|\xfe\xff)(.{4})+(?<![\xd8-\xdb])(?<![\xd8-\xdb].)")


@dataclass
class File:
    """A file on disk, and what is known of how to read it."""

    name: str
    """What messages call it."""
    path: Path
    partitions: Partitions = field(default_factory=dict)
    encoding: str | None = None
    guesses: list[str] = field(default_factory=list)
    """The options that were guessed for it. The encoding may show only deep into the file."""

    @property
    def suffix(self) -> str:
        """The lower-case extension, beneath that of any compression."""
        match = re.search(r"\.(\w+?)(\.gz|\.gzip|\.zst|\.zstd)?$", self.name.lower())
        return match[1] if match else ""

    def open(self) -> IO[bytes]:
        """The bytes as they are on disk."""
        try:
            return self.path.open("rb")
        except OSError as error:
            raise InputError(
                f"{self.name} cannot be opened: {error.strerror}. Check its permissions."
            ) from error

    def blocks(self) -> Iterator[bytes]:
        """The content, decompressed."""
        with self.open() as raw:
            magic = raw.read(4)
            raw.seek(0)
            stream: Any = raw
            if magic.startswith(_GZIP):
                stream = gzip.GzipFile(fileobj=raw)
            elif magic == _ZSTD:
                stream = pa.input_stream(raw, "zstd")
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
        """The content as UTF-8. The first block that is more than ASCII decides the encoding."""
        blocks, decoder, encoding = self.blocks(), None, self.encoding
        try:
            for block in blocks:
                if not decoder and (encoding or not block.isascii() or b"\0" in block[:2]):
                    block += next(blocks, b"")  # The first such character may go on there.
                    encoding = encoding or self._encoding_of(block)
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
                f"{flag('encoding')} is {excerpt(encoding)}, which is unknown. Give one such as "
                "utf-8 or cp1252.",
                Remedy(encoding=None),
            ) from None
        except UnicodeError:
            raise InputError(
                f"{self.name} is not all {encoding} text: it may be cut short, or mix encodings. "
                f"Save it again as UTF-8, or give its {flag('encoding')}."
            ) from None

    def _encoding_of(self, block: bytes) -> str:
        from charset_normalizer import from_bytes

        unmarked = ["utf_16_le", "utf_16_be"] if b"\0" in block[:2] else ["utf_8", "cp1252"]
        # Codes and names look nothing like prose, so no match is too untidy, and a cell that
        # names a charset says nothing of the file. UTF-8 is never valid by chance.
        matches = from_bytes(
            _whole_characters(block),
            cp_isolation=["utf_16", "utf_32", *unmarked],
            threshold=math.inf,
            preemptive_behaviour=False,
        )
        found = [match.encoding.replace("_", "-") for match in matches]
        if not found:
            raise self._not_text()
        if "utf-8" in found:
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


def _whole_characters(block: bytes) -> bytes:
    """A sample that does not end within a character of UTF-8, or a surrogate pair of UTF-16."""
    if wide := _WIDE_START.match(block[:4096]):
        return wide[0]
    return block.rstrip(bytes(range(128, 256))) if len(block) > CHUNK_BYTES else block


def _with_line_feeds(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def damaged(name: str, error: object) -> InputError:
    """The error for a file that cannot be decoded."""
    reason = str(error).strip().split("\n")[0][:160]
    return InputError(f"{name} is damaged or cut short ({reason}). Copy or export it again.")


def line_too_long(name: str) -> LimitError:
    """The error for a line or a quoted value past the limit."""
    return LimitError(
        f"{name} has a line longer than the limit of {limits.LINE_BYTES >> 20} MiB. "
        "Check that it is text with one record a line, and that its quotes are closed."
    )
