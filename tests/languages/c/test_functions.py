"""The marks in the texts are explained in `tests.support.marked_c`."""

import pytest

from buildgraph.edit.proposal import Proposal
from buildgraph.languages.c.source import Source
from buildgraph.migrate.step import BadKey
from buildgraph.migrate.steps.insert_statement import InsertStatement
from buildgraph.migrate.steps.rename_parameter import RenameParameter
from tests.support.marked_c import Files, check_marked

ZOO = """
NAMESPACE_BEGIN
namespace app { namespace {
class EXPORT_API CopyTask final : public Task {
 public:
  explicit CopyTask(int a) LOCKS_EXCLUDED(mutex);
  ~CopyTask() override {}
  MUST_USE_RESULT Status Run(int b) const override { return Ok(); }
  bool operator==(const CopyTask& c) const;
  int operator()(int d) { return 0; }
  operator bool() const { return true; }
  struct Part { void Run(); int RGBA(bool is_nullable) const {} };
};
} }
DEFINE_FLAG(x)
template <typename T> const std::vector<T>& app::Pool<T>::Run(T* NO_ALIAS e) { return v; }
extern "C" int (*Pick(int f))(int g);
int (*pointer)(int h);
void operator_free() { Matrix local(a * b); }
"""


def check(step, text):
    step.validate()
    check_marked(lambda sources: step.change(Files(sources)), text)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("Run", "app::CopyTask::Run(b) app::CopyTask::Part::Run() app::Pool::Run(e)"),
        ("*Task::Run", "app::CopyTask::Run(b)"),
        ("::app::*::R?n", "app::CopyTask::Run(b) app::Pool::Run(e)"),
        ("::Run", ""),
        ("RGBA", "app::CopyTask::Part::RGBA(is_nullable)"),
        ("*Task::*Task", "app::CopyTask::CopyTask(a)"),
        ("$CLASS", "app::CopyTask::CopyTask(a)"),
        ("~$CLASS", "app::CopyTask::~CopyTask()"),
        ("operator ==", "app::CopyTask::operator==(c)"),
        ("operator()", "app::CopyTask::operator()(d)"),
        ("operator bool", "app::CopyTask::operator bool()"),
        ("::*", "Pick(f) operator_free()"),
    ],
)
def test_patterns(pattern, expected):
    step = InsertStatement(function=pattern, statement="f();")
    found = step.functions(Source("a.cc", ZOO), Proposal())
    names = ("::".join((*f.scope, f.name)) + f"({','.join(f.parameters)})" for f in found)
    assert " ".join(names) == expected


@pytest.mark.parametrize(
    "text",
    [
        'void f(int @); void f(int @) { g(@, dd, "d"); /* d */ } void g(int d) { h(d); }',
        "void f(int other) { int d = other; }",
        "struct f { f(int @) : d(@), e{@ + 1}, Base<T>(@) {} int d; };",
        "f::f(int @) try : d(@) {} catch (...) { g(@); }",
        "auto f(const T& @, int a[sizeof(@)]) noexcept(noexcept(@.x)) -> decltype(@.y) {}",
        "void f(T @) { o.d = p->d + n::d + ::d + d::kSize + this->d + @.d; S s = {.d = @}; }",
        "void f(int @) { { g(@); int d = 1; g(d); } g(@); }",
        "void f(int @) { for (int d = 0; d < 2; ++d) g(d); for (auto& d : @) g(d); g(@); }",
        "void f(int @) { if (T* d = h()) g(d); else g(d); while (@) { auto [d, e] = h(); g(d); } }",
        "void f(int @) { try { g(@); } catch (const E& d) { g(d); } }",
        "void f(int @) { [@] { g(@); }; [&](int d) { g(d); }; [d = @ + 1] { g(d); }; }",
        "void f(int @) { struct Local { int d; int Get() { return d; } }; g(@); }",
        "void f(int @) { Matrix m(@); Matrix n(a * @); Guard guard(&@, b & @); goto d; d: ; }",
        'void f(int @) { g(new T[@]); if UNLIKELY(@) { int d; } asm volatile("" : "r"(@)); }',
        "struct [[nodiscard]] alignas(8) S { int f(T& @ BOUND_TO) const& MUST_LOCK { g(@); } };",
        "#define M(cv) struct S { int f(int @) cv ref noexcept(x) { return @; } }\n",
        'FLAG(std::string, name, "a");\n1 ` nonsense;\nvoid f(int @) { g(@); }',
        "void f(int @) { struct d s; g(c ? @ : @); }",
        "void f(void (*@)(int d), void (*other)(int d)) { @(1); }",
        "template <class... T> void f(T&&... @) { g(std::forward<T>(@)...); }",
        "void f(float* restrict @, int n[restrict MIN_SIZE(1)]) OOB_READS { g(@); }",
        "void f(int @) {\n#if A\n  if (@) {\n#else\n  if (!@) {\n#endif\n  }\n  g(@);\n}\nT x = d;",
        "void f(int @) {\n#define TWICE(d) (d + d)\n#define MINE @\n  g(TWICE(@));\n}",
        "#define DEFINE(t) \\\n  void t##_g(t d) { h(d); } \\\n  void f(t @) { \\\n    h(@); }\n",
        "void f(int @) { FOR_EACH(x, @) { g(@); } int descriptor2; { int descriptor = 0; } }",
        "struct f { f(int @) : descriptor(@) { this->descriptor = @; } };",
        'void f(const char* é, int @) { g("\U0001f600\udce9", @); }',
    ],
)
def test_renaming_a_parameter(text):
    step = RenameParameter(function="f", old="d", new="descriptor")
    check(step, text.replace("@", "«d|descriptor»"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("void f(int d, int e);", "another parameter"),
        ("void f(int d) { g(d, e); }", "would hide this 'e'"),
        ("void f(int d) { int e; }", "this 'e' would hide"),
        ("void f(int d) { for (int e : v) g(d); }", "this 'e' would hide"),
        ("#define CHECK() assert(d)\nvoid f(int d) { CHECK(); }", "body of this macro"),
    ],
)
def test_a_clash_of_names_is_refused(text, cause):
    step = RenameParameter(function="f", old="d", new="e")
    proposal = step.change(Files([Source("a.cc", text)]))
    assert not proposal.edits
    assert cause in proposal.refusals[0].message


@pytest.mark.parametrize(
    ("statement", "text"),
    [
        ("t();", "void f();\nvoid f() {  // why\n«|    t();\n»    g();\n}\n"),
        ("t();", "void f()\n{\n«|\tt();\n»#if A\n\tg();\n#endif\n}\n"),
        ("t();", "  void f(int a,\n         int b) {\n«|    t();\n»  }\n"),
        ("t();", "void f() {«| t(); »} void f(int) { «|t(); »g(); }"),
        ("t();", "f::f() : a{1}, b([] { g(); }) {\n«|  t();\n»  g();\n}\n"),
        ("t();", "void f() try {\n«|  t();\n»  g();\n} catch (...) {}\n"),
        ("t();", "struct f { f() = default; virtual void f(int) = 0; }; void g() { f(); }"),
        ("t();", "void f(T* a) (x) y f(T* a) {«| t(); »}"),
        ("t( );", "void f() {\n  first();\n  t();\n}\n"),
        ("// Why.\nt(1,\n  2);\n\n", "void f() {\n«|  // Why.\n  t(1,\n    2);\n\n»  g();\n}\n"),
        ("t();\nu();", "void f() {«|\n  t();\n  u();\n»}\n"),
        ("t();  // why", "void f() {« |\n  t();  // why\n  »g();« |\n»}\n"),
        (
            "// Why.\nt();",
            "#define M \\\nvoid f() { \\\n«|  /* Why. */ \\\n  t(); \\\n»  g(); \\\n}\n",
        ),
        ('t("$CLASS_${FUNCTION}$$");', 'void n::A<T>::f() {«| t("A_f$"); »}'),
    ],
)
def test_inserting_a_statement(statement, text):
    check(InsertStatement(function="f", statement=statement), text)


def test_has_parameter():
    step = InsertStatement(function="*", has_parameter="a", statement="t(a);")
    check(step, "void f(int a) {«| t(a); »} void g(int b) {}")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"function": "f()"}, "no pattern of function names"),
        ({"function": "a::"}, "no pattern of function names"),
        ({"function": []}, "names no function"),
        ({"statement": "t($CLAS);"}, "did you mean 'CLASS'"),
        ({"statement": "t(;"}, "no bracket"),
        ({"statement": "// only"}, "holds no code"),
        ({"has_parameter": "int a"}, "not a name"),
    ],
)
def test_wrong_keys(keys, message):
    with pytest.raises(BadKey, match=message):
        InsertStatement(**{"function": "f", "statement": "t();", **keys}).validate()
