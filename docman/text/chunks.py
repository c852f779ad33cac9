"""Split bytes at ASCII separators, and number the pieces, without making a Python object of each.

A chunk is a run of ASCII letters, digits and non-ASCII bytes. In most text it is one word.
"""

from collections import defaultdict
from itertools import count

import numpy as np
from numpy.typing import NDArray

_SPACE = ord(" ")
# For bytes.translate: lowers ASCII letters, turns ASCII punctuation into spaces, and keeps the rest.
_LOWER_OR_SPACE = bytes(
    byte if byte >= 0x80 else ord(chr(byte).lower() if chr(byte).isalnum() else " ") for byte in range(256)
)
_KEY_BYTES = 16  # a chunk is compared as two 64-bit integers, so only shorter ones enter the hash table
_BYTE_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)  # keep the first 0 to 8 bytes
_MULTIPLIERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)  # for multiplicative hashing
_TABLE_BITS = 18
_FIRST_BATCH = 2048  # chunks


class ChunkNumbers:
    """Gives each distinct lower-case chunk a number, across all the data that it is given.

    `numbers` is the full mapping. In front of it stands a direct-mapped hash table of NumPy arrays, which
    answers for a whole batch at once. A bucket keeps the first chunk that falls in it, which favours common
    words. Chunks that the table lacks are looked up in `numbers` one by one.
    """

    def __init__(self) -> None:
        self.numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
        self._bucket_heads = np.zeros(1 << _TABLE_BITS, np.uint64)  # bytes 0 to 7; zero in an empty bucket
        self._bucket_tails = np.zeros(1 << _TABLE_BITS, np.uint64)  # bytes 8 to 15
        self._bucket_numbers = np.zeros(1 << _TABLE_BITS, np.int32)
        self._chunks_seen = 0

    def split(self, data: bytes) -> NDArray[np.int32]:
        """The number of each chunk in turn."""
        # The padding lets a whole key be read at the last chunk.
        data = b" " + data.translate(_LOWER_OR_SPACE) + b" " * _KEY_BYTES
        in_chunk = np.frombuffer(data, np.uint8) != _SPACE
        edges = np.flatnonzero(in_chunk[1:] != in_chunk[:-1]) + 1
        starts, ends = edges[::2].copy(), edges[1::2]

        numbers = np.empty(len(starts), np.int32)
        done = 0
        while done < len(starts):
            # The table learns between batches, so they start small and grow.
            batch = slice(done, done + max(_FIRST_BATCH, 2 * self._chunks_seen))
            numbers[batch] = self._look_up(data, starts[batch], ends[batch])
            self._chunks_seen += len(starts[batch])
            done = batch.stop
        return numbers

    def _look_up(self, data: bytes, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.int32]:
        sizes = ends - starts
        heads, tails = _keys(data, starts, sizes)
        hashes = heads * _MULTIPLIERS[0] + tails * _MULTIPLIERS[1]
        buckets = (hashes >> np.uint64(64 - _TABLE_BITS)).view(np.int64)
        numbers: NDArray[np.int32] = self._bucket_numbers.take(buckets)

        differs = (self._bucket_heads.take(buckets) != heads) | (self._bucket_tails.take(buckets) != tails)
        missed = np.flatnonzero(differs)
        bounds = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        numbers[missed] = [self.numbers[data[start:end]] for start, end in bounds]

        # Each empty bucket takes the first short chunk that missed it.
        candidates = missed[(sizes[missed] < _KEY_BYTES) & (self._bucket_heads[buckets[missed]] == 0)]
        filled, first = np.unique(buckets[candidates], return_index=True)
        self._bucket_heads[filled] = heads[candidates[first]]
        self._bucket_tails[filled] = tails[candidates[first]]
        self._bucket_numbers[filled] = numbers[candidates[first]]
        return numbers


def _keys(
    data: bytes, starts: NDArray[np.intp], sizes: NDArray[np.intp]
) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """The first and the second eight bytes of each chunk as integers, with zeros past its end."""
    # A window starts at every byte.
    windows = np.ndarray(len(data) - _KEY_BYTES + 1, f"V{_KEY_BYTES}", data, strides=(1,))
    heads, tails = windows[starts].view("<u8").reshape(-1, 2).T
    return heads & _BYTE_MASKS.take(sizes, mode="clip"), tails & _BYTE_MASKS.take(sizes - 8, mode="clip")
