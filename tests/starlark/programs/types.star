def f(a: int, b: list[str] | None = None, *args: int, c = 3, **kwargs: dict[str, int]) -> int:
    d: int = a + c
    return d

X: int = f(1)
eq(X, 4)
eq((lambda a: a)(1), 1)
