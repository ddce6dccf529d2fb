"""Fast, exact clustering that drops in for scikit-learn and SciPy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._native import VERSION

if TYPE_CHECKING:
    from ._api import *  # noqa: F403

__version__ = VERSION


# scikit-learn takes a second to import, which the `ryvas` command should not pay.
def __getattr__(name: str) -> Any:
    if name == "__all__" or not name.startswith("_"):
        api = import_module("._api", __name__)
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module 'ryvas' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
