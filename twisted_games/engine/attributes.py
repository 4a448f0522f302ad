"""The attributes of Rules that are not plain ones."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, NoReturn, TypeVar, cast

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class _Options(Mapping[str, str]):
    """Read-only, and unlike a MappingProxyType it can be copied."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    def __getitem__(self, name: str) -> str:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


class Given(Generic[T]):
    """An attribute that rules can read and only the engine can set."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, rules: Any, owner: type) -> T:
        value: Any = self if rules is None else getattr(rules.__match__, self._name)
        given: T = _Options(value) if type(value) is dict else value  # type: ignore[assignment]
        return given

    def __set__(self, rules: object, value: NoReturn) -> None:
        raise AttributeError(
            f"self.{self._name} is read-only: the server sets it. "
            "Give your own attribute another name."
        )


class _GivingWay:
    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, rules: object, kind: type) -> Any:
        later = super(self._owner, kind if rules is None else rules)
        return getattr(later, self._name, self._method.__get__(rules, kind))


def giving_way(method: F) -> F:
    """For a method added since the first release: no mixin's attribute is hidden."""
    return cast(F, _GivingWay(method))
