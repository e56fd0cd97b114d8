s = set([3, 1, 3, 2])
eq([list(s), len(s), 1 in s, bool(set())], [[3, 1, 2], 3, True, False])
eq(str([s, set()]), "[set([3, 1, 2]), set()]")
eq(s, set([1, 2, 3]))
eq([list(x) for x in [s | set([0]), s & set([2, 3]), s - set([1]), s ^ set([1, 0])]], [[3, 1, 2, 0], [3, 2], [3, 2], [3, 2, 0]])
eq([s.issubset(range(4)), s.issuperset([1]), s.isdisjoint({1: 2})], [True, True, False])
eq(s.union([4], [5]).difference([1], [2]).intersection(range(5)), set([3, 4]))
s | [1]  ### unsupported
s < s  ### cannot be ordered
s[0]  ### cannot be indexed
set([[]])  ### not hashable
{s: 1}  ### not hashable
s.remove(9)  ### not in the set
set().pop()  ### empty
---
def in_place():
    s = set([1])
    alias = s
    s |= set([2, 3])
    s.add(4)
    s.discard(2)
    s.symmetric_difference_update([3, 5])
    eq([s.pop(), list(alias)], [1, [4, 5]])
    for item in s:
        s.add(6)  ### during a loop

in_place()
