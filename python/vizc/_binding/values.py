"""The types that go in and come out."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .foreign import ForeignArray, host_array, is_on_device


@dataclass(frozen=True)
class Block:
    """This MPI rank's part of an input. Of an image, `start` is the index of its first sample in the whole, x first."""

    part: ArrayLike | ForeignArray
    start: tuple[int, ...] = ()


ArrayOrPath: TypeAlias = ArrayLike | ForeignArray | Block | os.PathLike[str]
Table: TypeAlias = dict[str, NDArray[Any]]
_Number = TypeVar("_Number", bound=np.generic)


class Columns(Protocol):
    """Anything that gives a table's members by name: a dict, a structured array or a DataFrame."""

    def __getitem__(self, name: str, /) -> Any: ...


TableOrPath: TypeAlias = Columns | str | os.PathLike[str]


class Progress(NamedTuple):
    """The super-steps that have finished, and the elements of the running parallel loop."""

    steps: int
    done: int
    total: int


def orientation(
    origin: ArrayLike | None, spacing: ArrayLike | None, directions: ArrayLike | None
) -> tuple[NDArray[np.float64] | None, NDArray[np.float64] | None]:
    """An origin and directions, of which either may be left out."""
    if spacing is not None and directions is not None:
        raise TypeError("give spacing or directions, and not both")
    if spacing is not None:
        directions = np.diag(np.ravel(spacing))
    return (
        None if origin is None else np.array(origin, np.float64, ndmin=1),
        None if directions is None else np.array(directions, np.float64, ndmin=2),
    )


class _PlacedOnDevice:
    """Stands for an array on a device, which may not take attributes of its own."""

    def __init__(self, samples: object) -> None:
        self.samples = samples

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "samples"), name)


class Image(np.ndarray[Any, np.dtype[Any]]):
    """An array of samples that says where they lie in space. Making one copies nothing.

    The sample `a[z, y, x]` is at `origin + x * directions[0] + y * directions[1] + z * directions[2]`. `spacing` gives
    directions along the axes. Like every position, these list x first. A copy keeps the orientation, and so do
    `astype` and `Image(image)`, but for what is given anew. A slice, or a result of arithmetic, has none.

    Of samples on a GPU, the result is no ndarray, and serves only as an input.
    """

    origin: NDArray[np.float64] | None = None
    directions: NDArray[np.float64] | None = None

    def __new__(
        cls,
        samples: ArrayLike | ForeignArray,
        *,
        origin: ArrayLike | None = None,
        spacing: ArrayLike | None = None,
        directions: ArrayLike | None = None,
    ) -> Image:
        image = cast(Image, _PlacedOnDevice(samples)) if is_on_device(samples) else host_array(samples).view(cls)
        if origin is None:
            origin = getattr(samples, "origin", None)
        if spacing is None and directions is None:
            directions = getattr(samples, "directions", None)
        image.origin, image.directions = orientation(origin, spacing, directions)
        return image

    def _placed(self, copy: Any) -> Any:
        if isinstance(copy, Image):
            copy.origin, copy.directions = orientation(self.origin, None, self.directions)
        return copy

    def copy(self, *arguments: Any, **options: Any) -> Any:
        return self._placed(super().copy(*arguments, **options))

    def astype(self, *arguments: Any, **options: Any) -> Any:
        return self._placed(super().astype(*arguments, **options))

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> Any:
        return self.copy("K")

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return self if array is self else np.asarray(array)[()]

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return functools.partial(Image, origin=self.origin, directions=self.directions), (np.asarray(self),)


@dataclass(frozen=True, eq=False)
class Sequences(Generic[_Number]):
    """A sequence for each strand. Index it as the strands are indexed: `paths[i]`, or `paths[y, x]` in a grid."""

    spans: NDArray[np.int32]
    """Each strand's offset and length in `data`, along the last axis."""
    data: NDArray[_Number]
    """All the elements, in strand order."""

    def __len__(self) -> int:
        return math.prod(self.spans.shape[:-1])

    def __getitem__(self, strand: int | tuple[int, ...]) -> NDArray[_Number]:
        if is_on_device(self.spans):
            raise TypeError("these sequences are on a device; copy them with to_host(), or use `spans` and `data`")
        offset, length = self.spans[strand] if isinstance(strand, tuple) else self.spans.reshape(-1, 2)[strand]
        return self.data[offset : offset + length]

    def __iter__(self) -> Iterator[NDArray[_Number]]:
        return (self[strand] for strand in range(len(self)))

    def to_host(self) -> Sequences[_Number]:
        """The same sequences, with any DeviceArray copied to the host."""
        return Sequences(on_host(self.spans), on_host(self.data))


def on_host(array: Any) -> Any:
    return array.to_host() if hasattr(array, "to_host") else array
