"""The marks in the texts are explained in `tests.support.marked_c`."""

import pytest

from buildgraph.languages.c.source import Source
from buildgraph.migrate.step import BadKey
from buildgraph.migrate.steps.rewrite import Rewrite
from tests.support.marked_c import Files, check_marked


def check(old, new, text):
    step = Rewrite(old=old, new=new)
    step.validate()
    check_marked(lambda sources: step.change(Files(sources)), text)


@pytest.mark.parametrize(
    "text",
    [
        '«E|G»(Name("a, b)", \')\')«|, id»); MY_E(1); E2(1); // E(1)\n"E(1)"; R"x(E(1))x";',
        "«E|G»(«E|G»(«E|G»(1«|, id»)«|, id»)«|, id»); G(«E|G»(1«|, id»), id);",
        "⟦E()⟧; ⟦E(1, 2)⟧; E; ⟦E(a < b, c > d)⟧; ⟦E(a<b, c>d)⟧;",
        "«E|G»(Make<int, 2>(x)«|, id»); «E|G»(map<A, B<C, D>>{}«|, id»); «E|G»(T{1, 2}«|, id»);",
        "«E|G»([&](int a, int b) { f(a); return a; }«|, id»);",
        "«E|G» (\n    a +\n    b«|, id»\n);",
        "«E|G»(/*name=*/a /* last */«|, id»);",
        "«E|G»(  // why\n  a«|, id»  // because\n);",
        "#define M(x) \\\n  «E|G»( \\\n    x«|, id»); \\\n  y\n",
        "#define M(x) E(x\nint a = 1);",
        "#define ⟦E(name)⟧ G(name, 0)\n#undef E\n#define P(x) x##⟦E(1)⟧\n",
        "void ⟦E(int a)⟧; T* ⟦E(int a)⟧ { return «E|G»(a«|, id») * «E|G»(b«|, id»); }",
        "void f() { o.⟦E(1)⟧; p->⟦E(1)⟧; other::⟦E(1)⟧; ::«E|G»(1«|, id»); }",
        "⟦E(\n#ifdef A\n  1\n#else\n  2\n#endif\n)⟧;",
        '«E|G»("é\U0001f600\udce9"«|, id»);',
    ],
)
def test_one_argument(text):
    check("E($X)", "G($X, id)", text)


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        (
            "volatile uint64_t",
            "uint64_t",
            "«volatile |»uint64_t a; volatile int b; volatile uint64_tt c;",
        ),
        ("volatile uint64_t", "uint64_t", "«volatile |»/* keep */ uint64_t a;"),
        ("volatile uint64_t", "uint64_t", "#define M \\\n  «volatile \\\n  |»uint64_t a;\n"),
        ("uint64_t", "std::uint64_t", "«|std::»uint64_t a; std::uint64_t b;"),
        ("f($A, $B)", "g($B, $A)", "«f(/*a=*/1,\n  2)|g(2,\n  /*a=*/1)»;"),
        ("f($A, $B)", "g($A)", "«f|g»(1«,\n  2|»);"),
        ("f($A, $B)", "g($B)", "«f(1, |g(»2);"),
        ("f($A, $A)", "twice($A)", "«f(a + b, a+b)|twice(a + b)»; ⟦f(a, b)⟧;"),
        ("f($A)", "g($A, $A)", "«f(f(1))|g(g(1, 1), g(1, 1))»;"),
        ("f($A...)", "g(ctx, $A)", "«f(|g(ctx»); «f(|g(ctx, »1); «f(|g(ctx, »1,\n 2);"),
        ("f($A...)", "g($A..., 0)", "«f(|g(0»); «f|g»(1, 2«|, 0»);"),
        ("f($A, $REST...)", "g($REST..., $A)", "«f(1)|g(1)»; «f(1, 2, 3)|g(2, 3, 1)»; ⟦f()⟧;"),
        ("f($FIRST..., $Z)", "g($Z)", "«f|g»(1); «f(1, 2, |g(»3);"),
        ("f($A)", "f($A, 0)", "f(1«|, 0»); f(1, 0); ⟦f(1, 2)⟧;"),
        ("Run($A)", "Traced(Run($A))", "«|Traced(»Run(1)«|)»; Traced(Run(2));"),
        ("std::move($A)", "$A", "g(«std::move(a)|a», «std::move(std::move(b))|b»);"),
        (
            "Ptr<$T>",
            "std::unique_ptr<$T>",
            "«Ptr|std::unique_ptr»<«Ptr|std::unique_ptr»<Map<A, B>>> p;",
        ),
        ("$V.size() == 0", "$V.empty()", "if (a.b[i]->c().«size() == 0|empty()» && x) f();"),
        ("$V.size()", "Size($V)", "if (x) «v.size()|Size(v)»; return «(*p).size()|Size((*p))»;"),
        (
            "$V.size()",
            "Size($V)",
            "n = 1 + «ns::Get<int>(a).size().size()|Size(Size(ns::Get<int>(a)))»;",
        ),
        ("$A == NULL", "!$A", "if («p->q == NULL|!p->q» || x + ⟦y == NULL⟧) f();"),
        ("delete $P", "Free($P)", "«delete a->b[1]|Free(a->b[1])»;"),
        (
            "TWICE($X)",
            "2 * $X",
            "a = «TWICE(b + c)|2 * (b + c)», «TWICE(-b)|2 * -b», «TWICE(f(a + b))|2 * f(a + b)»;",
        ),
        ("ID($X)", "$X", "!«ID(a && b)|(a && b)» || «ID(c < d)|c < d»; x[«ID(i + 1)|i + 1»];"),
        ("ID($X)", "$X", "a - «ID(b - c)|(b - c)»; «ID(a - b)|a - b» - c; -«ID(a * b)|(a * b)»;"),
        ("ID($X)", "$X", "«ID(a ? b : c)|(a ? b : c)» ? d : «ID(e ? f : g)|e ? f : g»;"),
        ("ID($X)", "$X", "x = (int)«ID(a + b)|(a + b)»; if (x) «ID(o << x)|o << x»;"),
        (
            "NONE($V)",
            "$V.size() == 0",
            "!«NONE(v)|(v.size() == 0)» && «NONE(w)|w.size() == 0»",
        ),
        ("AT($P)", "*$P", "«AT(p)|(*p)».x = -«AT(q)|*q» + «AT(AT(r))|**r»;"),
        ("INC($X)", "$X + 1", "f(«INC(INC(a))|(a + 1) + 1»);"),
        ("LOG($L)", "Log() << $L", '«LOG(kInfo)|Log() << kInfo» << "more";'),
        ("VAR($N)", "$N = nullptr", "void f() { T* «VAR(p)|p = nullptr»; }"),
        ("REF($T)", "const $T&", "Box<«REF(A)|const A&»> box;"),
        ("LEN($X)", "$X.size()", "«LEN(*p)|(*p).size()»; «LEN(a.b)|a.b.size()»;"),
        ("PTR($T)", "$T*", "«PTR(const char*)|const char**» a; «PTR(Map<A, B>)|Map<A, B>*» b;"),
        (
            "if ($C) return;",
            "RETURN_IF($C);",
            "#if (A)\n#endif\nvoid f() { «if (a) return|RETURN_IF(a)»; }",
        ),
        ("LOCKED { $BODY... }", "{ Lock l; $BODY }", "«LOCKED {|{ Lock l;» a(); b(); }"),
        ("Trace($A...);", "", "{\n«  Trace(1);\n|»  f();« Trace();|»\n  «Trace(2); |»g();\n}"),
        ("Trace();", "", "#define M \\\n«  Trace(); \\\n|»  f(); \\\n«  Trace();|»\nint a;"),
        ("OLD", "", "«OLD |»int a« OLD|»; f(«OLD |»b);"),
        ("f($A);", "g($A);\nh();", "{\n  «f|g»(1);«|\n  h();»\n}"),
        ("f($A);", "g($A);  // why\nh();", "#define M \\\n  «f|g»(1);«|  /* why */ \\\n  h();»\n"),
        ("f($A);", "g($A);  // why", "«f|g»(1);«|  // why\n» h();\n"),
        ("->run()", "->Run(ctx)", "p->«run(|Run(ctx»); run();"),
        ('f("a")', 'f("b")', 'f(«"a"|"b"»); f("ab");'),
        ("#pragma omp parallel", "#pragma omp simd", "#pragma omp «parallel|simd»\n"),
    ],
)
def test_patterns(old, new, text):
    check(old, new, text)


def test_a_result_that_matches_again_is_refused():
    proposal = Rewrite(old="a b", new="b").change(Files([Source("a.c", "a a b")]))
    assert not proposal.edits
    assert "would match again" in proposal.refusals[0].message


@pytest.mark.parametrize(
    ("old", "new", "key", "message"),
    [
        ("f($A, $B)", "f($B, $A)", "to", "every match"),
        ("f($A)", "f( $A )", "to", "every match"),
        ("f($A, $REST...)", "f($REST...)", "to", "every match"),
        ("f($NAME)", "g($NAEM)", "to", r"no hole \$NAEM \(did you mean '\$NAME'"),
        ("f($A", "g($A)", "from", "no bracket"),
        ("f($A)", "g($A]", "to", "no bracket"),
        ('f("a)', "g()", "from", "no bracket|not closed"),
        ("", "g()", "from", "at least one token"),
        ("$A", "g($A)", "from", "at least one token"),
        ("f($A $B)", "g($A)", "from", "nothing shows where"),
        ("f($)", "g()", "from", "is no hole"),
        ("return $A...", "g()", "from", "on either side"),
        ("f(\u201ca\u201d)", "g()", "from", "curly quotes"),
    ],
)
def test_wrong_patterns(old, new, key, message):
    with pytest.raises(BadKey, match=message) as raised:
        Rewrite(old=old, new=new).validate()
    assert raised.value.key == key
