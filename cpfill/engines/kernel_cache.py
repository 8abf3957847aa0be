"""The on-disk cache of compiled kernels, which replaces Numba's own.

Numba's cache is keyed on the kernel's source file alone, though it compiles in every global that
the kernel reads, and it has no checksum, so damaged machine code is executed. Here each kernel has
one checksummed file, keyed on its code, on all that the code refers to, and on the compiler.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.dispatcher import Dispatcher
from numba.core.serialize import dumps

from cpfill.cache import read_entry, write_entry

TOOLCHAIN = ("llvmlite", "numba", "numpy")  # identified by version, so their code is not traversed


class KernelCache(NullCache):
    """The cache of a kernel, whose one signature is among its `options`.

    Raises RuntimeError if Numba finds no writable directory.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._serializer: Any = CompileResultCacheImpl(function)  # type: ignore[no-untyped-call]
        self._name = f"{function.__module__}.{function.__name__}"
        self.directory = Path(self._serializer.locator.get_cache_path())
        versions = [sys.version, *(import_module(name).__version__ for name in TOOLCHAIN)]
        self._key = _hash_values(versions, options, *_iter_dependencies(function, (), set()))

    @property
    def cache_path(self) -> str:
        return str(self.directory)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the cached compile result, or None if it is missing, stale or damaged."""
        target_context.refresh()
        payload = read_entry(self._get_path(target_context.codegen()), self._key)
        if payload is None:
            return None
        return self._serializer.rebuild(target_context, pickle.loads(payload))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if self._serializer.check_cachable(cres):
            payload = dumps(self._serializer.reduce(cres))  # type: ignore[no-untyped-call]
            write_entry(self._get_path(cres.codegen), self._key, payload)

    def _get_path(self, codegen: Any) -> Path:
        """Return the entry's path, which is per CPU since machines may share the directory."""
        target = _hash_values(codegen.magic_tuple())
        return self.directory / f"{self._name}-{target[:16]}.nbc"


def _hash_values(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


def _iter_dependencies(value: Any, names: tuple[str, ...], visited: set[object]) -> Iterator[str]:
    """Describe all that Numba can compile in from `value`, for code that uses these `names`.

    It reads the loaded objects, not their source files, which a reinstall may have replaced since.
    An object whose repr holds its address gives a new key in each process, and so is never stale.
    """
    if isinstance(value, Dispatcher):
        yield repr((value.nopython_signatures, value.targetoptions))
    value = getattr(value, "__wrapped__", value)  # the function of a kernel or an intrinsic
    children: list[object] = []
    match value:
        case FunctionType() if value.__module__.partition(".")[0] not in TOOLCHAIN:
            yield value.__qualname__
            if value not in visited:
                visited.add(value)
                names = _collect_names(value.__code__)
                children = [value.__code__, value.__defaults__]
                children += [cell.cell_contents for cell in value.__closure__ or ()]
                children += [(n, value.__globals__[n]) for n in names if n in value.__globals__]
        case FunctionType():
            yield f"{value.__module__}.{value.__qualname__}"
        case CodeType():
            yield repr((value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames))
            children = [value.co_consts]
        case ModuleType() | type():
            yield value.__name__
            if value.__name__ not in TOOLCHAIN and (value, names) not in visited:
                visited.add((value, names))
                children = [(n, getattr(value, n)) for n in names if hasattr(value, n)]
        case tuple():
            yield repr((type(value), len(value), getattr(value, "_fields", ())))
            children = list(value)
        case np.ndarray():
            yield repr((value.dtype, value.shape, value.tobytes()))
        case _:
            yield repr(value)
    for child in children:
        yield from _iter_dependencies(child, names, visited)


def _collect_names(code: CodeType) -> tuple[str, ...]:
    """Return the global and attribute names that `code` and its nested functions use."""
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return sum(map(_collect_names, nested), code.co_names)
