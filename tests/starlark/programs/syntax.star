eq(1 + 2 * 3 - -4, 11)
eq(1 | 2 ^ 3 & 4 << 1, 3)
eq(not 1 == 2 and 3 in [3] or fail(), True)
eq(1 if False else 2 if False else 3, 3)
eq(1 not in [2], True)
eq([0x1F, 0o17, 0, 1e2, .5, 5.], [31, 15, 0, 100.0, 0.5, 5.0])
eq("\101\t\\\'\"", 'A	\\\'"')
eq(r"\n\"", "\\n\\\"")
eq("""a
"b" \
c""", 'a\n"b" c')
eq(len("é"), 2)
a = 1; b = 2;
c = 1, 2
eq(c, (a, b))
eq((1,), tuple([1]))
eq(dict(async = True, await = 1), {"async": True, "await": 1})
d = 1 + \
    2
def one_line(): return 1
---
x = ["a" "b"]  ### a comma is missing
x = dict(a = "b" c = "d")  ### a comma is missing
x = 1 < 2 < 3  ### do not chain
x = 2 ** 3  ### syntax error
x = 007  ### 0o
x = 0x  ### invalid number
x = 1e999  ### too large
x = "\d"  ### invalid escape
x = "\400"  ### out of range
x = "open  ### never closed
x = {1, 2}  ### syntax error
x = 1, 2,  ### syntax error
x = [1, 2)  ### expected ']'
x = (y for y in [])  ### syntax error
x = y = 1  ### syntax error
x = 1 is 1  ### use '=='
x = f"a"  ### syntax error
x = $  ### unexpected character
while True: pass  ### reserved word
import os  ### use load()
class A: pass  ### reserved word
---
x = 1
1 = x  ### cannot be assigned
len() = x  ### cannot be assigned
x, y += 1, 2  ### cannot be assigned
dict(a = 1, 2)  ### in this order
dict(**{}, a = 1)  ### in this order
dict(a = 1, a = 2)  ### given twice
def f(a, a): pass  ### two parameters
def f(a = 1, b): pass  ### cannot follow an optional
def f(**k, a): pass  ### cannot follow
def f(*): pass  ### bare *
