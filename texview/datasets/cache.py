"""Recently cut tiles, so that loading a set and describing it decode each file once."""

import threading
from collections import OrderedDict

from texview.ops.pixels import Image


class TileCache:
    """Tiles by their digest, up to a number of bytes. Any thread may use it."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._bytes = 0
        self._entries: OrderedDict[str, list[Image]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, digest: str) -> list[Image] | None:
        with self._lock:
            if digest in self._entries:
                self._entries.move_to_end(digest)
            return self._entries.get(digest)

    def put(self, digest: str, tiles: list[Image], *, first_to_go: bool = False) -> None:
        """`first_to_go` keeps a pass over a large set from pushing out the tiles that it needs next."""
        size = _bytes_of(tiles)
        with self._lock:
            if digest in self._entries or size > self.max_bytes:
                return
            while self._bytes + size > self.max_bytes:
                self._bytes -= _bytes_of(self._entries.popitem(last=False)[1])
            self._entries[digest] = tiles
            self._entries.move_to_end(digest, last=not first_to_go)
            self._bytes += size

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._bytes = 0


def _bytes_of(tiles: list[Image]) -> int:
    return sum(tile.nbytes for tile in tiles)


tile_cache = TileCache(128 * 2**20)
