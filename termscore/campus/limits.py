"""The most that one input may hold. Each limit lies well above real use."""

from termscore.errors import InputError

FILE_BYTES = 1_000_000_000
UNPACKED_BYTES = 2_000_000_000
SETTINGS_BYTES = 1_000_000
ROWS = 25_000_000
COLUMNS = 2_000
SHEET_CELLS = 50_000_000
CELL_CHARACTERS = 100_000


def refuse_above(limit: int, amount: int, unit: str, name: str) -> None:
    if amount > limit:
        raise InputError(
            f"{name}: past the limit of {limit:,} {unit}; split it, or remove what is not needed"
        )
