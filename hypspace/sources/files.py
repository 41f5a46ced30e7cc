"""From a path to bytes, and from bytes to text."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

from hypspace.errors import Advice, InputError, LimitError
from hypspace.limits import FILE_BYTES

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# The code pages in which spreadsheets save CSV. A puzzle of format 1 can only be in cp1252.
_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
)


def read_file(path: Path) -> bytes:
    """The content of a file."""
    try:
        check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return _read(file)
    except OSError as error:
        # Windows denies permission to open a folder.
        why = "it is a folder" if os.path.isdir(path) else (error.strerror or "").lower()  # noqa: PTH112
        raise InputError(f"cannot read it ({why}); give a file that you may read") from None


def read_standard_input() -> bytes:
    """All that is piped in."""
    if sys.stdin is None:
        raise InputError("it is closed; pipe a table in")
    return _read(sys.stdin.buffer)


def _read(file: BinaryIO) -> bytes:
    # A pipe tells no size beforehand.
    content = bytearray()
    while piece := file.read(1 << 20):
        content += piece
        check_bytes(len(content))
    return bytes(content)


def check_bytes(size: int) -> None:
    """Refuse what is too large to read."""
    if size > FILE_BYTES:
        raise LimitError(f"it is past the limit of {FILE_BYTES // 10**6:,} MB; use a part of it")


def encoding_of(content: bytes, is_puzzle: bool = False) -> str:
    """The likeliest encoding of some bytes. One or two letters may not tell the code pages apart."""
    import chardet

    among = (*_UNICODE, "cp1252") if is_puzzle else (*_UNICODE, *_CODE_PAGES)
    return chardet.detect(content, include_encodings=among, max_bytes=len(content) + 1)["encoding"] or "utf-8"


def decode(content: bytes, encoding: str | None = None) -> str:
    """The text in some bytes, in the `encoding` named or else in the likeliest."""
    encoding = encoding or encoding_of(content)
    try:
        return content.decode(encoding)
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}; give one such as utf-8 or cp1250") from None
    except ValueError:
        raise InputError(
            f"read as {encoding}, it is neither text nor a workbook; save the table as CSV in UTF-8",
            Advice("or name its encoding with {}", encoding=...),
        ) from None
