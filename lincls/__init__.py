"""Linear classifiers, stochastic gradient, and the curves that judge them.

Submodules load on first use, so ``import lincls`` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lincls import curves, datasets, losses, metrics, regularizers, selection, sg, viz
    from lincls.estimator import LinearClassifier, LinearClassifierCV

__version__ = "0.5.0"
__all__ = [
    "LinearClassifier",
    "LinearClassifierCV",
    "curves",
    "datasets",
    "losses",
    "metrics",
    "regularizers",
    "selection",
    "sg",
    "viz",
]


def __getattr__(name: str) -> Any:
    if name in ("LinearClassifier", "LinearClassifierCV"):
        return getattr(import_module("lincls.estimator"), name)
    if name in __all__:
        return import_module(f"lincls.{name}")
    raise AttributeError(f"module 'lincls' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
