eq([7 // 2, -7 // 2, 7 % -2, -7 % 2, 7 / 2], [3, -4, -1, 1, 3.5])
eq([1 << 70, -9 >> 1, ~5, 6 & 3, 6 | 3, 6 ^ 3], [1180591620717411303424, -5, -6, 2, 7, 5])
eq([1 // 0.1, -7.0 // 2, 7.5 % 2], [10.0, -4.0, 1.5])
eq(1 == 1.0, True)
eq({1: "a"}[1.0], "a")
eq(str([0.1, 1.0, 1e16, 1.5e16, 1e17, 1e-7, -0.0]), "[0.1, 1.0, 10000000000000000.0, 15000000000000000.0, 1e+17, 1e-07, -0.0]")
eq([int("-0x1f", 16), int("0b11", 0), int("z", 36), int(-2.9), int(True)], [-31, 3, 35, -2, 1])
eq([float("1e3"), float(True), abs(-2)], [1000.0, 1.0, 2])
nan = float("nan")
eq(nan == nan, True)
eq(str(sorted([nan, float("inf"), 1])), "[1, +inf, nan]")
1 // 0  ### division by zero
1.0 % 0  ### division by zero
1 << -1  ### shift count
1.0 | 1  ### unsupported
int("1_0")  ### not a number
int(" 1")  ### not a number
int("9", 8)  ### int()
int(1, 10)  ### only a string
int(nan)  ### int()
float("1,5")  ### not a number
---
# A bool is no number.
eq(True == 1, False)
eq(len({True: 0, 1: 0, False: 0, 0: 0}), 4)
eq(1 in [True], False)
eq(False < True, True)
eq([bool(x) for x in [0, 0.0, "", [], (), {}, None, range(0)]], [False] * 8)
eq([0 or "a", 1 and "b", [] and fail()], ["a", "b", []])
True + 1  ### unsupported
-True  ### unsupported
[1, 2][True]  ### must be an int
"a" * True  ### unsupported
True < 2  ### cannot be ordered
None < None  ### cannot be ordered
