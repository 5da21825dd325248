"""Small classic tasks, as `Cases`."""

import numpy as np

from ._fast.thirds import binary_rows
from ._support import checks
from ._support.checks import Seed
from ._support.limits import need_memory
from .cases import Cases

__all__ = ["encoder", "mirror_symmetry", "parity", "shifter", "xor"]

_MOST_BITS = 16


def xor() -> Cases:
    """Exclusive or: the output is on when exactly one of two inputs is.

    Returns
    -------
    Cases
        Inputs of shape (4, 2), and targets of shape (4, 1).

    Examples
    --------
    >>> bm.tasks.xor().targets.ravel()
    array([0., 1., 1., 0.])
    """
    return parity(2)


def parity(bits: int = 4) -> Cases:
    """Every pattern of up to 16 `bits`; the output is on when an odd number of them are.

    Returns
    -------
    Cases
        Inputs of shape (2**bits, bits), and targets of shape (2**bits, 1).

    Examples
    --------
    >>> bm.tasks.parity(4)
    Cases(inputs (16, 4), targets (16, 1))
    """
    patterns = binary_rows(_bits(bits, least=1))
    return Cases(patterns, patterns.sum(axis=1) % 2)


def encoder(size: int = 4) -> Cases:
    """One of `size` inputs is on, and so should the matching output be.

    It is meant for a network with too few hidden units to pass the pattern on unchanged.

    Returns
    -------
    Cases
        Inputs and targets, each of shape (size, size).

    Examples
    --------
    >>> bm.tasks.encoder(4)
    Cases(inputs (4, 4), targets (4, 4))
    """
    need_memory("so large an encoder", 32 * checks.count("size", size, least=2) ** 2, "use less")
    patterns = np.eye(size)
    return Cases(patterns, patterns)


def mirror_symmetry(side: int = 4, count: int = 100, rng: Seed = None) -> Cases:
    """Random square images, each symmetric about exactly one axis; say which.

    The three outputs stand for the horizontal axis, the vertical one and the leading
    diagonal, and the `count` cases take them in turn. Images are flattened row by row.

    Returns
    -------
    Cases
        Inputs of shape (count, side**2), and targets of shape (count, 3).

    Examples
    --------
    >>> bm.tasks.mirror_symmetry(rng=0)
    Cases(inputs (100, 16), targets (100, 3))
    """
    pixels = checks.count("side", side, least=2) ** 2 * (checks.count("count", count) + 3)
    need_memory(f"{count:,} images of that side", 24 * pixels, "ask for fewer")
    generator, images = checks.generator(rng), list[np.ndarray]()
    pixel = np.arange(side**2).reshape(side, side)
    mirrors = np.array([pixel[::-1], pixel[:, ::-1], pixel.T]).reshape(3, -1)
    while len(images) < count:
        first_of_pair = np.minimum(pixel.ravel(), mirrors[len(images) % 3])
        image = generator.integers(2, size=side**2)[first_of_pair]
        if (image[mirrors] == image).all(axis=1).sum() == 1:
            images.append(image)
    return Cases(images, np.eye(3)[np.arange(count) % 3])


def shifter(bits: int = 4) -> Cases:
    """A pattern of `bits`, then a copy rotated one place left, not at all, or right; say which.

    Every pattern of 3 to 16 bits appears, but for those whose three copies are not all different.

    Returns
    -------
    Cases
        Inputs of shape (cases, 2 * bits), and targets of shape (cases, 3).

    Examples
    --------
    >>> bm.tasks.shifter(4)
    Cases(inputs (36, 8), targets (36, 3))
    """
    patterns = binary_rows(_bits(bits, least=3))
    patterns = patterns[(np.roll(patterns, 2, axis=1) != patterns).any(axis=1)]
    pairs = [np.c_[patterns, np.roll(patterns, shift, axis=1)] for shift in (-1, 0, 1)]
    return Cases(np.concatenate(pairs), np.eye(3).repeat(len(patterns), axis=0))


def _bits(bits: int, least: int) -> int:
    if checks.count("bits", bits, least) > _MOST_BITS:
        raise ValueError(
            f"bits may be {_MOST_BITS} at most, as every pattern is listed; found {bits}"
        )
    return bits
