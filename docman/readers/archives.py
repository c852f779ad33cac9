"""ZIP archives and gzipped files."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from docman.readers import reading
from docman.readers.formats import STREAMING, format_of, is_built_in, is_clutter, reader_for
from docman.readers.source import MEGABYTE, Gzipped, Item, Source, Unreadable
from docman.types.files import Cause

_ENCRYPTED_FLAG = 1
# Inner archives share `max_unpacked_mb` in proportion to their size. But each may always unpack to this many
# times its size, which ordinary compression stays under.
_USUAL_COMPRESSION_RATIO = 10


def read_zip(source: Source) -> Iterator[Item]:
    with source.open() as stream:
        try:
            archive = ZipFile(stream)
        except BadZipFile:
            raise Unreadable(Cause.DAMAGED, "it is not a complete ZIP archive") from None
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not any(map(is_clutter, member.filename.split("/")))
        ]
        # zipfile never unpacks more than a member declares, so the declared sizes can be trusted.
        total = sum(member.file_size for member in members)
        source.check_unpacked(total)
        limit = source.options.max_unpacked_mb * MEGABYTE
        share_per_byte = 1 / min(max(total, 1), limit / _USUAL_COMPRESSION_RATIO)
        for member in members:
            try:
                content = _unpack(archive, member, source)
                share = min(len(content) * share_per_byte, 1)
                yield reading.whole(source.inner(member.filename, content, share))
            except Exception as error:
                yield reading.explain(error, source.within(member.filename))


def _unpack(archive: ZipFile, member: ZipInfo, source: Source) -> bytes:
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise Unreadable(Cause.ENCRYPTED, "it needs a password; unpack the archive and add the folder")
    source.options.check_size(member.file_size, "max_file_mb")
    try:
        return archive.read(member)
    except NotImplementedError:
        detail = "an unusual compression method; unpack the archive and add the folder"
        raise Unreadable(Cause.UNSUPPORTED, detail) from None


def read_gzip(source: Source) -> Iterator[Item]:
    inner = source.inner(PurePosixPath(source.name).stem, Gzipped(source))
    unpacked = replace(inner, part=source.part)  # The one file inside needs no name of its own in reports.
    name = format_of(unpacked)
    if is_built_in(name, STREAMING):
        yield from reader_for(name)(unpacked)
    else:
        yield reading.whole(replace(unpacked, content=unpacked.read()))
