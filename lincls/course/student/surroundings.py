"""The notebook's variables that a function reads, kept as they were at one moment."""

import builtins
import copy
import dis
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import is_dataclass
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType
from typing import Any

Namespace = dict[str, Any]


class Surroundings:
    def __init__(self, functions: Iterable[Any], namespace: Namespace) -> None:
        self._namespace = namespace
        # A later ``min = 0`` hides a built-in function, as it would replace a variable.
        self._visible = ChainMap(namespace, vars(builtins))
        names = names_read_by(functions, namespace)
        self._originals = {name: self._visible[name] for name in names if name in self._visible}
        self.values = {name: kept(value) for name, value in self._originals.items()}

    def rebound(self) -> set[str]:
        """The names that have been given another value since."""
        return {k for k, value in self._originals.items() if self._visible.get(k) is not value}

    def bind(self, function: Any) -> Any:
        """A copy of the notebook's function that reads these variables, whatever comes later."""
        scope = self._namespace | self.values
        scope.update({name: moved(value, self._namespace, scope) for name, value in scope.items()})
        return moved(function, self._namespace, scope)


def moved(value: Any, old: Namespace, new: Namespace) -> Any:
    """A function whose globals are `old`, copied so that they are `new`. Anything else as it is."""
    if not isinstance(value, FunctionType) or value.__globals__ is not old:
        return value
    twin = FunctionType(value.__code__, new, None, value.__defaults__, value.__closure__)
    twin.__kwdefaults__, twin.__dict__ = value.__kwdefaults__, value.__dict__
    return twin


@contextmanager
def showing(values: Namespace, namespace: Namespace) -> Iterator[None]:
    """Puts `values` into the namespace for a while. Classes and compiled code see them too."""
    hidden = {name: namespace[name] for name in values.keys() & namespace.keys()}
    namespace.update(values)
    try:
        yield
    finally:
        for name in values:
            namespace.pop(name, None)
        namespace.update(hidden)


def kept(value: Any) -> Any:
    """A copy of data, which a later change in place leaves alone. Anything else as it is."""
    is_data = isinstance(value, list | tuple | dict | set) or is_dataclass(type(value))
    with suppress(Exception):
        if is_data or hasattr(type(value), "__array__"):
            return copy.deepcopy(value)
    return value


def names_read_by(functions: Iterable[Any], namespace: Namespace) -> set[str]:
    """The global names that calling these may read, through any of the student's own code."""
    reached = reached_from(functions, namespace)
    own = (f for f in reached if type(f) is FunctionType and is_own(f, namespace))
    return {name for function in own for name in _globals_of(function.__code__)}


def reached_from(functions: Iterable[Any], namespace: Namespace | None = None) -> list[Any]:
    """These, and all that calling them may use, through any of the student's own code."""
    waiting, seen = list(functions), {}
    while waiting:
        if id(thing := waiting.pop()) in seen:
            continue
        seen[id(thing)] = thing
        with suppress(Exception):  # A student's object may answer a look with anything.
            waiting += _parts(thing)
            if isinstance(thing, FunctionType) and is_own(thing, namespace):
                read = _globals_of(thing.__code__) & thing.__globals__.keys()
                waiting += [thing.__globals__[name] for name in read]
    return list(seen.values())


def is_own(function: FunctionType, namespace: Namespace | None = None) -> bool:
    """Written in the notebook, or in a file beside it; a library's code has a package."""
    scope = function.__globals__
    is_notebook = scope is namespace or scope.get("__name__") == "__main__"
    return is_notebook or not scope.get("__package__", True)


def _parts(thing: Any) -> list[Any]:
    """What a decorator, a class or an object may call in its turn."""
    if isinstance(thing, partial):
        return [thing.func, *thing.args]
    if isinstance(thing, MethodType | staticmethod | classmethod):
        return [thing.__func__]
    if isinstance(thing, FunctionType):
        return [cell.cell_contents for cell in thing.__closure__ or ()]
    if isinstance(thing, type):
        return [*vars(thing).values(), *thing.__bases__] if thing.__module__ == "__main__" else []
    wrapped = ("__wrapped__", "py_func", "pyfunc") if callable(thing) else ()
    return [type(thing), *(getattr(thing, name, None) for name in wrapped)]


@lru_cache(maxsize=1024)
def _globals_of(code: CodeType) -> frozenset[str]:
    loads = (step for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    inner = (_globals_of(part) for part in code.co_consts if isinstance(part, CodeType))
    return frozenset(step.argval for step in loads).union(*inner)
