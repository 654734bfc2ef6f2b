"""What depends on an open database, and so cannot leave its process."""

from typing import ClassVar, NoReturn, Self

from sqlclass.errors import SqlclassError


class Connected:
    instead_of_pickling: ClassVar[str]

    def __reduce__(self) -> NoReturn:
        raise SqlclassError(
            f"A {type(self).__name__} depends on an open database, so it cannot be pickled or "
            f"sent to another process. {self.instead_of_pickling}"
        )

    # Python would copy by way of __reduce__. Users change nothing in these, so one can be shared.
    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, seen: object) -> Self:
        return self
