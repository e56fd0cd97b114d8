import pytest

from buildgraph.languages.java.scanner import Scanner


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("void f(A @B ... rest) {}", "A B"),
        ("int f(Object o) { return switch (o) { case a.B(C c) -> 1; }; }", "Object a.B C"),
        ("int f(A o) { return switch (o) { case B _, C _, D _ -> 1; }; }", "A B C D"),
        ("<T extends A> T f(T t) throws B { try (C c = t) {} catch (D | E e) {} }", "A B C D E"),
        ('String s = """\n  A a;\n  """; char c = \'é\'; Ünï u; // B b;', "String Ünï"),
        ("void f() { a: for (var b : c) { break a; } F g = (A, B) -> A; }", "c F"),
        ("// A line may end in a lone carriage return.\rA a;", "A"),
        ("@A(b = C.class) record R(D d) implements E {}", "A C E D"),
    ],
)
def test_names(code, names):
    text = f"class U {{ {code}\n}}"
    unit = Scanner(text).unit
    assert unit.error is None
    assert [text[slice(*x.extent())] for x in unit.names] == names.split()


def test_long_chains_need_no_recursion():
    scanner = Scanner("class U { Object o = b" + ".f()" * 3000 + " + 1" * 3000 + "; }")
    assert len(scanner.uses) == 3000


def test_any_beginning_of_a_source_is_read():
    text = """package a.b; import static c.D.*; @E(f = 1) sealed class G<T> extends H permits I {
      enum J { K(1) {}; } G(int... l) { this.m = (N) o.new P() {}; q(R::s, t -> u); }
      record V(int w) { V {} } } module x { exports y; }"""
    errors = [Scanner(text[:end]).unit.error for end in range(len(text))]
    assert all(error is None or error <= end for end, error in enumerate(errors))
    assert errors[text.index("enum")] is not None
