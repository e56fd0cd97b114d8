def lists():
    x = [1]
    alias = x
    x += [2]
    x.extend((3, 2))
    x.insert(-1, 9)
    x.remove(2)
    eq([x.pop(), x.pop(0), x.index(9)], [2, 1, 1])
    x[-1] = 4
    x = x + [5]
    eq(alias, [3, 4])
    alias.append(alias)
    eq("3, 4, ...]" in str(alias), True)

lists()
eq([[1, 2] < [1, 3], (1,) < (1, 0), [1] == (1,)], [True, True, False])
eq([1, 2, 3, 4][-1:0:-2], [4, 2])
eq(sorted(["bb", "a", "cc"], key = len, reverse = True), ["bb", "cc", "a"])
eq([max(1, 3, 2), min(["b", "a"]), any([0, 1]), all([])], [3, "a", True, True])
eq([reversed((1, 2)), zip([1, 2], ["a"]), enumerate(["a"], 1)], [[2, 1], [(1, "a")], [(1, "a")]])
eq([list(range(5, 0, -2)), range(10)[3], 4 in range(0, 9, 2)], [[5, 3, 1], 3, True])
[1] + (2,)  ### list + tuple
[1][1]  ### out of range
[1][::0]  ### cannot be zero
[].pop()  ### out of range
[1].remove(2)  ### not in the list
(1, 2)[0] = 3  ### cannot be assigned
sorted([1, "a"])  ### cannot be ordered
sorted([], 1)  ### must be a function
max([])  ### at least one
range(1, 2, 0)  ### cannot be zero
---
def dicts():
    d = {"b": 1, "a": 2}
    d["b"] += 1
    d.update([("c", 3)], d = 4)
    alias = d
    d |= {"a": 0}
    eq(alias.items(), [("b", 2), ("a", 0), ("c", 3), ("d", 4)])
    eq([d.pop("c"), d.pop("c", None), d.popitem(), d.setdefault("e", 5)], [3, None, ("b", 2), 5])
    eq([d.keys(), d.values(), d.get("z", 1)], [["a", "d", "e"], [0, 4, 5], 1])

dicts()
eq({"a": 1, "b": 2}, {"b": 2, "a": 1})
eq({"a": 1} | {"a": 2, (1, "x"): 3}, {"a": 2, (1, "x"): 3})
eq({k: v for k, v in [(1, 2), (1, 3)]}, {1: 3})
{"a": 1, "a": 2}  ### twice
{[]: 1}  ### not hashable
{(1, {}): 1}  ### not hashable
{}["a"]  ### not in the dict
{} + {}  ### dict + dict
{} < {}  ### cannot be ordered
dict([(1, 2, 3)])  ### a pair has 2
---
def changes_while_looping():
    items, table = [1], {"a": 1}
    for item in items:
        items.append(2)  ### during a loop
        items[0] = 2  ### during a loop
        items += [2]  ### during a loop
    for key in table:
        table.pop(key)  ### during a loop
        table[key] = 2  ### during a loop
    [items.pop() for item in items]  ### during a loop
    for key in table.keys():
        table.pop(key)
    for item in items:
        break
    items.append(2)

changes_while_looping()
