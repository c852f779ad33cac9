"""Split bytes at ASCII separators without making a Python object of every piece."""

import numpy as np
from numpy.typing import NDArray

_SPACE = ord(" ")
_LOWER_OR_SPACE = bytes(
    byte if byte >= 0x80 else ord(chr(byte).lower() if chr(byte).isalnum() else " ") for byte in range(256)
)
_COMPARED = 16  # bytes of a chunk, as two 64-bit numbers; one as long or longer is never taken for a repeat
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def split(data: bytes) -> tuple[list[bytes], NDArray[np.int32]]:
    """Lower-case chunks, and for each chunk of the data in turn its index among them.

    Most repeats are listed only once: a chunk is compared with the last one that has the same hash.
    """
    data = b" " + data.translate(_LOWER_OR_SPACE) + b" " * _COMPARED
    in_chunk = np.frombuffer(data, np.uint8) != _SPACE
    edges = np.flatnonzero(in_chunk[1:] != in_chunk[:-1]) + 1
    starts, ends = edges[::2].copy(), edges[1::2]
    sizes, everyone = ends - starts, np.arange(len(starts))

    eight_bytes_at = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    head = eight_bytes_at[starts] & _FIRST_BYTES.take(sizes, mode="clip")
    tail = eight_bytes_at[starts + 8] & _FIRST_BYTES.take(sizes - 8, mode="clip")
    bits = len(starts).bit_length() + 1
    hashes = ((head * _MIXERS[0] + tail * _MIXERS[1]) >> np.uint64(64 - bits)).view(np.int64)
    last_with_hash = np.empty(1 << bits, np.int32)
    last_with_hash[hashes] = everyone
    twins = last_with_hash[hashes].astype(np.intp)
    unlike = (head[twins] != head) | (tail[twins] != tail) | (sizes >= _COMPARED)
    twins[unlike] = everyone[unlike]

    listed = twins == everyone
    chunks = [
        data[start:end] for start, end in zip(starts[listed].tolist(), ends[listed].tolist(), strict=True)
    ]
    return chunks, (np.cumsum(listed, dtype=np.int32) - 1)[twins]
