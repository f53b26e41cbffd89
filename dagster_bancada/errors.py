"""The one error for input that cannot be used."""

from pydantic import ValidationError


class InputError(ValueError):
    """Data or settings that cannot be used. Each problem names its cause and its cure."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)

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
