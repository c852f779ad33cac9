"""Split bytes at ASCII separators without making a Python object of every piece."""

from collections import defaultdict
from itertools import count

import numpy as np
from numpy.typing import NDArray

_SPACE = ord(" ")
_LOWER_OR_SPACE = bytes(
    byte if byte >= 0x80 else ord(chr(byte).lower() if chr(byte).isalnum() else " ") for byte in range(256)
)
_COMPARED = 16  # bytes of a chunk, as two 64-bit numbers; one as long or longer is never in the table
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_TABLE_BITS = 18
_FIRST_RUN = 2048  # chunks; each later run is twice as long as all before it


class Chunks:
    """Numbers the distinct lower-case chunks of all the data that it is given.

    A hash table of arrays finds most of them at once. The first chunk with a hash keeps its place
    there, which favours the common ones; the others are looked up one by one.
    """

    def __init__(self) -> None:
        self.numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
        self._heads, self._tails = np.zeros((2, 1 << _TABLE_BITS), np.uint64)
        self._table = np.zeros(1 << _TABLE_BITS, np.int32)
        self._seen = 0

    def split(self, data: bytes) -> NDArray[np.int32]:
        """The number of each chunk in turn."""
        data = b" " + data.translate(_LOWER_OR_SPACE) + b" " * _COMPARED
        in_chunk = np.frombuffer(data, np.uint8) != _SPACE
        edges = np.flatnonzero(in_chunk[1:] != in_chunk[:-1]) + 1
        runs = [np.zeros(0, np.int32)]
        while len(edges):  # short runs at first, while the table knows little
            run, edges = np.split(edges, [2 * max(_FIRST_RUN, 2 * self._seen)])
            runs.append(self._numbered(data, run[::2].copy(), run[1::2]))
            self._seen += len(runs[-1])
        return np.concatenate(runs)

    def _numbered(self, data: bytes, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.int32]:
        sizes = ends - starts
        sixteen_bytes_at = np.ndarray(len(data) - 15, "V16", data, strides=(1,))
        head, tail = sixteen_bytes_at[starts].view("<u8").reshape(-1, 2).T
        head = head & _FIRST_BYTES.take(sizes, mode="clip")
        tail = tail & _FIRST_BYTES.take(sizes - 8, mode="clip")
        hashes = ((head * _MIXERS[0] + tail * _MIXERS[1]) >> np.uint64(64 - _TABLE_BITS)).view(np.int64)
        numbers: NDArray[np.int32] = self._table.take(hashes)

        missed = np.flatnonzero((self._heads.take(hashes) != head) | (self._tails.take(hashes) != tail))
        bounds = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        numbers[missed] = [self.numbers[data[start:end]] for start, end in bounds]

        entering = missed[(sizes[missed] < _COMPARED) & (self._heads[hashes[missed]] == 0)]
        places, first = np.unique(hashes[entering], return_index=True)
        for table, values in ((self._heads, head), (self._tails, tail), (self._table, numbers)):
            table[places] = values[entering[first]]
        return numbers
