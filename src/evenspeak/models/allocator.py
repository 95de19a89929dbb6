"""Make the C library keep freed memory for the next tensor."""

import ctypes
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def reuse_freed_memory() -> None:
    """Stop glibc from handing large blocks back to the kernel. This holds for the whole process.

    Otherwise the kernel maps and zeroes them again in every update, a page at a time, which takes
    longer than most of the arithmetic that fills them.
    """
    if platform.libc_ver()[0] == "glibc":
        library = ctypes.CDLL(None)
        library.mallopt(_M_MMAP_MAX, 0)
        library.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
