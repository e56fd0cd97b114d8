"""The marks in the texts are explained in `tests.support.marked_c`."""

import pytest

from buildgraph.languages.c.names import QualifiedName
from buildgraph.languages.c.source import Source
from buildgraph.languages.c.symbols import rename_symbol
from tests.support.marked_c import check_marked


def check(old, new, *texts, **options):
    def change(sources):
        return rename_symbol(sources, QualifiedName.parse(old), QualifiedName.parse(new), **options)

    check_marked(change, *texts)


@pytest.mark.parametrize(
    "text",
    [
        "«a::b::C|x::D» v; ::«a::b::C|x::D» w; int n = «a::b::C|x::D»::kSize;",
        "a::b::CC v; aa::b::C w; z::C y; a::b::c u;",
        "std::vector<«a::b::C|x::D»> f() { return ::«a::b::C|x::D»(); }",
        "«a::|»«b|x» ::\n  «C|D» v;",
        "#define M(n) \\\n  «a::b::C|x::D» n; \\\n  /* ⟦a::b::C⟧ */\n",
        'auto s = R"(⟦a::b::C⟧)", t = "⟦a::b::C⟧"; // ⟦a::b::C⟧',
        "namespace a { «b::C|x::D» v; namespace b { «C|x::D» w; } }",
        "namespace a::b::inner { void f(«C|x::D» c); }",
        "namespace a { inline namespace v2 { namespace b { «C|x::D» w; } } }",
        "NAMESPACE_BEGIN\nnamespace a {\nEXPORT_API void f(«b::C|x::D» c) LOCKED(m) {}\n}",
        "namespace a::b { void f(int C) { g(C); } template <class C> void h(C c); }",
        "namespace a::b { struct S { int C; int f() { return C; } }; }",
        "namespace other { class C; C* p; }",
        "namespace a { namespace b { class ⟦C⟧ { ⟦C⟧(const ⟦C⟧&); }; «C|x::D» v; } }",
        "⟦a::b::C⟧::C() {}",
        "namespace n = a::b; «n::C|x::D» v;",
        "using «a::b::C|x::D»; «C|D» v; void f(int C) { g(C); }",
        "void f() { using «a::b::C|x::D»; «C|D» v; } ⟦C⟧ w;",
        "using z::C; C v;",
        "using namespace a::b; ⟦C⟧ v; ⟦b::C⟧ w;",
        "⟦outer::a::b::C⟧ v;",
        "#define M(C) C v; ⟦a::b::C⟧##Set\n",
        "auto f() -> «a::b::C|x::D»; int g() { return p->⟦C⟧; }",
    ],
)
def test_to_another_scope(text):
    check("a::b::C", "x::D", text)


def test_outer_scopes_that_were_left_out_stay_out():
    check("a::b::C", "a::e::F", "namespace a { «b::C|e::F» v; } «a::b::C|a::e::F» w;")


@pytest.mark.parametrize(
    "texts",
    [
        [
            "namespace n { class «A|B» { «A|B»(); ~«A|B»(); «A|B»& operator=(«A|B»); }; }",
            "namespace n { «A|B»::«A|B»() {} } n::«A|B»::~«A|B»() {} void f(n::«A|B»* p);",
        ],
        ["namespace n { template <class T> struct «A|B» {}; template <> struct «A|B»<int> {}; }"],
        ["namespace n { template <class T> «A|B»<T>::«A|B»() {} void f() { p->~«A|B»(); } }"],
        [
            "namespace o { namespace n { struct «A|B»; } }",
            "o::n::«A|B» v; namespace o { n::«A|B» w; }",
        ],
        ["namespace u { using n::«A|B»; }", "u::«A|B» v; namespace u { «A|B» w; }"],
        ["namespace n { namespace in { struct A; } }", "namespace n::in { A v; } n::in::A w;"],
        ["namespace n { void ⟦A⟧(); void B(); }", "void ⟦n::A⟧() {} int x = n::«A|B»();"],
        [
            "struct n { void «A|B»(); void g() { «A|B»(); } };",
            "void n::h() { this->«A|B»(); o.⟦A⟧(); }",
        ],
        [
            "struct n { int «A|B»; int b GUARDED_BY(«A|B»); };",
            "void n::f() { if (b) MY_LOG(«A|B»); }",
        ],
        ["enum class n { «A|B», Z }; enum class m { A }; auto v = n::«A|B», w = m::A;"],
    ],
)
def test_within_its_scope(texts):
    check("n::A", "n::B", *texts)


@pytest.mark.parametrize(
    "texts",
    [
        [
            "int «tick|now»(void);",
            "int «tick|now»(void) { return ::«tick|now»() + tick2 + my_tick; }",
        ],
        ["#define T(x) \\\n x = «tick|now»(); \\\n «ti\\\nck|now»()\n#if «tick|now»\n#endif\n"],
        ["struct S { int ⟦tick⟧; int f() { return ⟦tick⟧; } }; int a = s.⟦tick⟧ + «tick|now»();"],
        [
            "struct S { int ⟦tick⟧(); int f(); };",
            "int ⟦S::tick⟧() {} int S::f() { return ⟦tick⟧(); }",
        ],
        ["int a = ⟦other::tick⟧();"],
        ["namespace n { int «tick|now»(); }", "int a = n::«tick|now»();"],
        ["void f(int «tick|now») { g(«tick|now»); }"],
        ["#define «tick|now»() 1\n#undef «tick|now»\nint a = s.«tick|now»();"],
        [
            "int ⟦tick⟧(void); int now(void);",
            "int ⟦tick⟧(void) { return 1; } int a = «tick|now»();",
        ],
        ["#define ⟦tick⟧() now()\n", "int a = «tick|now»();"],
        ["#define M(x) ⟦ti##x⟧() x##⟦tick⟧ x##y to##x\nint a = JOIN(⟦ti, ck⟧);"],
        ['#include <tick>\n#include "tick"\nchar c = \'"\'; int a = «tick|now»();'],
    ],
)
def test_a_plain_name(texts):
    check("tick", "now", *texts)


def test_a_plain_name_gains_a_scope():
    text = "«string|std::string» s; std::string t; void f(int string) { g(string); }"
    check("string", "std::string", text)


def test_a_name_loses_its_scope():
    check("absl::string_view", "View", "«absl::string_view|View» v;")


def test_a_namespace():
    check(
        "old",
        "fresh",
        "namespace «old|fresh» { int f(); } using namespace «old|fresh»; int a = «old|fresh»::f();",
    )
    check(
        "a::old", "a::fresh", "namespace a::«old|fresh» {} namespace a { namespace «old|fresh» {} }"
    )


def test_members_on_request():
    texts = "struct S { int «size|count»(); };", "int a = s.«size|count»() + p->«size|count»();"
    check("size", "count", *texts, members=True)
    check("S::size", "S::count", *texts, members=True)


def test_a_local_name_that_would_hide_the_new_one_is_refused():
    source = Source("a.cc", "void f() { int now = 0; g(tick() - now); }")
    proposal = rename_symbol([source], QualifiedName.parse("tick"), QualifiedName.parse("now"))
    assert not proposal.edits
    assert "'now' is a local name" in proposal.refusals[0].message


@pytest.mark.parametrize("text", ["", "a b", "a::", "1a", "a.b", "f()", "a:b", "$X"])
def test_what_is_no_name(text):
    with pytest.raises(ValueError, match="is not a name"):
        QualifiedName.parse(text)
