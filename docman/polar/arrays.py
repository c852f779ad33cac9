"""Moved to `docman.arrays`."""

from docman.arrays import Floats, Integers, Mask, Matrix, dense, largest, narrowed, stride, used_columns

__all__ = ["Floats", "Integers", "Mask", "Matrix", "dense", "largest", "narrowed", "stride", "used_columns"]
