"""Small pieces of English that several commands print."""


def counted(number: int, unit: str) -> str:
    if number == 1:
        return f"1 {unit}"
    return f"{number:,} {unit[:-1]}ies" if unit.endswith("y") else f"{number:,} {unit}s"
