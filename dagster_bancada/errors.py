"""The errors that name their cause and their cure. Any other exception is a crash."""

from pydantic import ValidationError


class BancadaError(ValueError):
    """Something that the user can mend. `problems` holds one message for each cause."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class InputError(BancadaError):
    """The data or the settings cannot be used.

    Parameters
    ----------
    *problems : str
        One message for each cause. They are kept in the attribute `problems`.

    Examples
    --------
    >>> InputError("There is no column 'score'.").problems
    ("There is no column 'score'.",)
    """

    @classmethod
    def from_validation(cls, error: ValidationError) -> "InputError":
        """Name each wrong setting, without echoing its value, which may be a secret."""
        problems = []
        for detail in error.errors(include_input=False):
            # A part in angle brackets is the tag of a union's member, which users never write.
            name = ".".join(str(part) for part in detail["loc"] if not str(part).startswith("<"))
            cause = {
                "missing": "this setting is required; add it",
                "extra_forbidden": "there is no such setting; check its spelling",
            }.get(detail["type"], detail["msg"].removeprefix("Value error, "))
            problems.append(f"{name}: {cause}" if name else cause)
        return cls(*problems)


class UnavailableError(BancadaError):
    """A source is locked or out of reach. The same read may work later."""


class ProtocolError(BancadaError):
    """The settings change a recorded protocol with no amendment, or ask for a third round."""


class StorageError(BancadaError):
    """Storage cannot be written to, or lacks something that it should hold."""


class DamagedError(StorageError):
    """A stored file cannot be understood."""


class NewerFormatError(StorageError):
    """A stored record was written by a later release."""


class NotReadyError(BancadaError):
    """A step needs the result of another that has not run yet."""
