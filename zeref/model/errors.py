"""One family of errors. Each names its cause and, as `hint`, its remedy."""


class ZerefError(Exception):
    """Something failed, and the memory is as it was."""

    exit_code = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message} {hint}".rstrip())
        self.message = message
        self.hint = hint


class InputError(ZerefError):
    """Wrong usage, malformed input, or an id that is unknown or ambiguous."""

    exit_code = 2


class UnknownIdError(InputError):
    """Nothing in this memory has an id that starts with `prefix`."""

    def __init__(self, message: str, hint: str, prefix: str) -> None:
        super().__init__(message, hint)
        self.prefix = prefix


class RefusedError(ZerefError):
    """A guard refused something other than a claim, such as the reason for a ruling."""

    exit_code = 3


class PersonRequiredError(RefusedError):
    """Only a person may do this, and none was named."""


class BusyError(ZerefError):
    """The answer would have to wait for another process, or for a rebuild."""
