"""What every table of training settings is made of."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(gt=0)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]  # the upper limit keeps infinity out
Share = Annotated[float, Meta(ge=0, le=1)]


class SettingsTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, not a silent default."""
