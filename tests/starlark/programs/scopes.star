x = 1
x = 2  ### bound twice
x += 1  ### bound twice
if x: pass  ### outside a function
for y in []: pass  ### outside a function
return  ### outside a function
load(":a.bzl", "a")  ### before any other
eq(later, 1)  ### before it is assigned
later = 1

def never_called():
    missing()  ### 'missing' is not defined
    latter  ### did you mean 'later'
    break  ### outside a loop
    load(":a.bzl", "a")  ### inside a function
---
x = "global"

def shadows():
    eq(x, "global")  ### before it is assigned
    x = "local"
    return x

eq(shadows(), "local")
eq([x for x in [1, 2]], [1, 2])
eq([x for x in x.elems()][0], "g")
eq([(x, y) for x in [1, 2] if x > 1 for y in [x, 3]], [(2, 2), (2, 3)])
eq(x, "global")
[1 for y in [1] for z in w for w in [[]]]  ### before it is assigned
---
def len(x):
    return "mine"

eq(len([]), "mine")
---
def counter():
    count = [0]
    step = 1

    def add():
        count[0] += step
        return lambda: count[0]

    step = 2
    return add

add = counter()
add()
eq(add()(), 4)
eq([f() for f in [lambda: i for i in range(3)]], [2, 2, 2])
---
def loop_variable_stays():
    for i in [1, 2]:
        pass
    return i

eq(loop_variable_stays(), 2)
