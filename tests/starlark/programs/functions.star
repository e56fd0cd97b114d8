def f(a, b = 2, *args, c, d = 4, **kwargs):
    return a, b, args, c, d, kwargs

eq(f(1, c = 3), (1, 2, (), 3, 4, {}))
eq(f(1, 5, 6, e = 7, c = 3), (1, 5, (6,), 3, 4, {"e": 7}))
eq(f(c = 3, *[1, 2, 3], **{"z z": 0}), (1, 2, (3,), 3, 4, {"z z": 0}))
eq(type(f), "function")
f(1)  ### missing its argument 'c'
f(1, a = 1, c = 1)  ### two values for 'a'
f(1, c = 1, **{"c": 2})  ### given twice
f(**{1: 2})  ### must be a string
f(**[])  ### must be a dict
f(*1)  ### not iterable
"f"()  ### cannot be called
---
def g(name, *, flag = False):
    pass

eq(g("x"), None)
g("x", True)  ### takes 1 positional
g("x", flags = True)  ### did you mean 'flag'
len(1, 2)  ### too many
len(x = [])  ### len()
---
def remember(item, seen = []):
    seen.append(item)
    return seen

remember(1)
eq(remember(2), [1, 2])
---
def down(n):
    if n:
        up(n - 1)

def up(n):
    down(n)  ### recursively

down(1)
---
def flow():
    seen = []
    for i in range(10):
        if i == 1:
            continue
        elif i == 4:
            break
        else:
            seen.append(i)
    for a, (b, [c]) in [(1, (2, [3]))]:
        return seen + [a + b + c]

eq(flow(), [0, 2, 3, 6])
a, b = [1]  ### 1 values cannot fill 2
a, b = "ab"  ### not iterable
fail("no", 1, sep = "-")  ### no-1
---
def order():
    log = []
    note = lambda x: log.append(x) or x
    table = {0: 1}
    table[note(0)] += note(1)
    table[note(3)] = note(2)
    (note(4) or note(5)) and {note(6): note(7)}
    return log

eq(order(), [0, 1, 2, 3, 4, 6, 7])
