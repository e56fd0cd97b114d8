eq(["abc"[-1], "abcde"[1::2], "abc"[::-1], "ab" * 2, "ab" * -1], ["c", "bd", "cba", "abab", ""])
eq("a,b,,c".split(","), ["a", "b", "", "c"])
eq("a,b,c".rsplit(",", 1), ["a,b", "c"])
eq("a\nb\r\n\nc".splitlines(), ["a", "b", "", "c"])
eq(["a=b=c".partition("="), "a".rpartition("=")], [("a", "=", "b=c"), ("", "", "a")])
eq([" a\n".strip(), "xxayx".lstrip("xy"), "a.cc".rstrip(".c")], ["a", "ayx", "a"])
eq(["a.cc".removesuffix(".cc"), "a".removeprefix("b")], ["a", "a"])
eq(["abab".find("b", 2), "abab".rfind("a"), "ab".find("c"), "aaa".count("aa")], [3, 2, -1, 1])
eq(["a.h".endswith((".c", ".h")), "abc".startswith("b", 1)], [True, True])
eq(["aB c".title(), "aB".capitalize(), "aB".upper(), "aB".lower()], ["Ab C", "Ab", "AB", "ab"])
eq(["a1".isalnum(), "".isalpha(), "12".isdigit(), "A1".isupper()], [True, False, True, True])
eq(["aaa".replace("a", "b", 2), "ab".replace("", "-")], ["bba", "-a-b-"])
eq("-".join({"a": 1, "b": 2}), "a-b")
eq(list("ab".elems()), ["a", "b"])
eq([hash(""), hash("hello"), hash("a much longer text") < 1 << 31], [0, 99162322, True])
eq(repr('a"\n\\'), r'"a\"\n\\"')
eq(str(["a", ("b",), {"c": None}]), '["a", ("b",), {"c": None}]')
[c for c in "ab"]  ### use .elems()
"ab"[2]  ### out of range
"a" + 1  ### string + int
1 in "a"  ### unsupported
"a b".split()  ### sep
"a".split("")  ### empty separator
"a".index("b")  ### not found
"".join([1])  ### takes strings
"a".startswith(["a"])  ### must be string or tuple
"a".uper()  ### did you mean 'upper'
---
eq("%s %r %d %x %o%%" % ("a", "b", 2.5, 255, 8), 'a "b" 2 ff 10%')
eq("%s" % [1, 2], "[1, 2]")
eq("%s" % ((1, 2),), "(1, 2)")
eq("%f %e %g" % (1.5, 1.5, 1.5), "1.500000 1.500000e+00 1.5")
eq("{} {}{{}}".format("a", [1]), "a [1]{}")
eq("{1}{0}{x}".format("a", "b", x = None), "baNone")
"%s %s" % "a"  ### not enough
"%s" % ("a", "b")  ### too many
"%5d" % 1  ### no format directive
"%(a)s" % {"a": 1}  ### no format directive
"%d" % "1"  ### needs a number
"{} {0}".format(1)  ### cannot mix
"{1}".format(1)  ### no argument number 1
"{".format()  ### unmatched
"{:>5}".format(1)  ### no argument named
---
# Nothing of Python's can be reached.
eq([hasattr(x, "__class__") for x in ["", [], {}, (), 1, None, True, len, eq, "".join]], [False] * 10)
eq([dir(x) for x in [1, None, (), True, len, eq, range(1)]], [[]] * 7)
"".__class__  ### no field or method
"".encode()  ### no field or method
[].sort()  ### no field or method
eq.code  ### no field or method
getattr(len, "call")  ### no field or method
"{0.__class__}".format("")  ### no argument named
"{x[0]}".format(x = [1])  ### no argument named
sorted([], thread = 1)  ### sorted()
open("BUILD")  ### not defined
__import__("os")  ### not defined
