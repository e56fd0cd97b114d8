"""Queries on `workspace.FILES` with their answers, which the `bazel` tests ask Bazel for too.

Each runs under --noimplicit_deps unless it says otherwise. Flags follow the query after ` | `.
"""

A_RULES = "//a:a //a:by_hand //a:every //a:fast //a:long //a:named //a:nickname //a:quick //a:z"
B_TARGETS = "//b:BUILD //b:m_in //b:t //b:t.1 //b:t.out"

PATTERNS = {
    "//a": "//a:a",
    "a": "//a:a",
    "a/dir/x.sh": "//a:dir/x.sh",
    "a/sub/other": "//a/sub:other",
    "a:all": A_RULES,
    "//a/...": A_RULES + " //a/sub:all //a/sub:other",
    "a/sub/...:all": "//a/sub:all //a/sub:other",
    "//a/sub:all": "//a/sub:all",
    "//b:*": B_TARGETS,
    "//b:all-targets": B_TARGETS,
    "//b/...:*": B_TARGETS,
    "//env:all": "//env:big //env:small",
    "kind('environment group', //env:*) ^ deps(//env:size)": "//env:size",
    "@mine//a + @//a:z + @@//b:t": "//a:a //a:z //b:t",
    "@ext//...": "@ext//e:e @ext//e:unused",
    "//a-b + //a/sub:other + @ext//e + //a:z": "//a:z //a-b:a-b //a/sub:other @ext//e:e",
}

OPERATORS = {
    "//a:a+//a:z": "//a:a //a:z",
    "//a union //a:z except //a": "//a:z",
    "//a:a + //a:z ^ //a:z": "//a:z",
    "//a:a + (//a:z intersect //a:z)": "//a:a //a:z",
    "//a:a -//a:z": "//a:a",
    "set(//a \"//a:z\"\n'//b:t')": "//a:a //a:z //b:t",
    "set()": "",
    "let x = //a in $x + $x except $x": "",
    "//a:z + let x = //a in $x - //a:z": "//a:a //a:z",
    "let x = //a in (let x = //a:z in $x) + $x": "//a:a //a:z",
    "let x = //b:all in ($x - //b:t) + $x": "//b:m_in //b:t",
}

WALKS = {
    "deps(//a, 0)": "//a:a",
    "deps(//a, 1)": "//a:a //a:a.sh //a:dir/x.sh //a:z //b:t",
    "deps(//c:leaf)": "//c:leaf //c:leaf.txt //g:inner //g:outer",
    "deps(//c:leaf, 1)": "//c:leaf //c:leaf.txt",
    "deps(//c:leaf, 1) | --implicit_deps": "//c:leaf //c:leaf.txt //g:outer",
    "deps(//c:on, 1) ^ //g:* | --implicit_deps": "",
    "deps(//c:out.h, 1)": "//c:gen //c:out.h //g:outer",
    "deps(//c:flag, 1)": "//c:flag",
    "deps(//c:flag, 1) | --implicit_deps": "//c:flag //c:leaf //g:outer",
    "deps(//a:every, 1)": "//a:every //a:long //a:quick",
    "deps(//b:t, 1)": "//b:t //c:gen //c:guarded.txt //c:leaf //c:off //c:on //c:open.txt"
    " //c:out.h //g:inner",
    "deps(//b:t, 1) ^ //c:gen | --notool_deps": "",
    "deps(//b:t, 1) ^ //g:* | --nonodep_deps": "",
    "deps(//b:t, 1) ^ //defs:all | --implicit_deps": "//defs:fallback //defs:tool",
    "deps(//b:t, 1) ^ //defs:all | --implicit_deps --notool_deps": "//defs:fallback",
    "rdeps(//..., //c:leaf, 1)": "//a:z //b:t //c:leaf @ext//e:e",
    "rdeps(//..., //c:gen, 1)": "//b:t //c:gen //c:out.h",
    "rdeps(//..., //g:inner, 1)": "//b:t //c:guarded.txt //g:inner //g:outer",
    "rdeps(//..., //g:unused + //c:spare.h)": "",
    "rdeps(//..., @ext//e:e.txt)": "//b:m_in @ext//e:e @ext//e:e.txt",
    "rdeps(//a:a, //c:leaf)": "//a:a //a:z //b:t //c:leaf",
    "rdeps(//a:z, //b:t)": "",
    "allpaths(//a:quick, //c:gen)": "//a:a //a:quick //b:t //c:gen //c:out.h",
    "somepath(//a:quick, //c:on)": "//a:quick //a:a //b:t //c:on",
    "somepath(//a:quick, //c:on) + set()": "//a:a //a:quick //b:t //c:on",
    "somepath(//a:z, //a:z)": "//a:z",
    "somepath(//a:z, //a:a)": "",
    "deps(//a:z) | --order_output=full": "//a:z //c:leaf //c:leaf.txt //g:outer //g:inner",
    "//a:a + //a:z | --order_output=full": "//a:z //a:a",
}

FILTERS = {
    "kind(rule, //b:*)": "//b:m_in //b:t",
    "kind('generated file', //b:*)": "//b:t.1 //b:t.out",
    "kind(source, //b:*)": "//b:BUILD",
    "kind('package group', //g:*)": "//g:inner //g:outer //g:unused",
    "kind('sh_library$', //...)": "",
    "kind('^sh_library rule$', //... + //a:*)": "//a:a //a:z",
    r"filter('\.sh$', //a:*)": "//a:a.sh //a:dir/x.sh //a:t.sh",
    r"filter('\Qt.\E\p{Digit}\z', //b:*)": "//b:t.1",
    "filter(deps, //a)": "",
    "filter('^@@ext', @ext//e + //a)": "@ext//e:e",
    r"attr(deps, '^\[//c:leaf, //c:out.h\]$', //b:*)": "//b:t",
    r"attr(deps, '^\[//c:leaf\]$', //b:*)": "//b:t",
    "attr(deps, 'out.h.*guarded', //b:*)": "",
    r"attr(deps, '@ext\+?//e:e', //b:*)": "//b:m_in",
    "attr(switch, 1, //b:*)": "//b:t",
    "attr(number, 3, //b:*)": "//b:m_in",
    "attr(text, '^xz$', //b:*)": "//b:t",
    r"attr(lists, '^\{k=\[1, 2\]\}$', //b:*)": "//b:t",
    r"attr(tags, '^\[a, z\]$', //b:*)": "//b:t",
    "attr(visibility, private, //b:*)": "//b:m_in",
    "attr(visibility, '//g:outer', //c:leaf)": "//c:leaf",
    "attr(visibility, public, //c:on)": "//c:on",
    "attr(generator, '', //b:*)": "//b:t",
    "attr($tool, tool, //b:t) - attr(_tool, tool, //b:t)": "//b:t",
    "attr(features, layering, //c:*) + attr(deprecation, '', //c:*)": "",
    "attr(timeout, short, //a:*)": "//a:quick",
    "attr(name, '^z$', //a:*)": "//a:z",
    "attr(generator_function, '^wrapper$', //b:*)": "//b:m_in",
    "attr(generator_name, '^m$', //b:*)": "//b:m_in",
    "attr(generator_location, '^b/BUILD:23:8$', //b:*)": "//b:m_in",
    r"attr(licenses, '^\[notice\]$', //c:leaf) + attr(licenses, none, //a-b)": "//a-b:a-b //c:leaf",
    "some(//a:z)": "//a:z",
    "some(//b:all, 5)": "//b:m_in //b:t",
    "visible(//a, //b:all + //c:guarded.txt + //c:leaf)": "//b:t //c:leaf",
    "visible(//defs:tool, //c:*)": "//c:off //c:on //c:open.txt",
    "visible(//a + //a/sub:all, //a:all)": "//a:z",
    "visible(//javatests/x, //java/x)": "//java/x:x",
}

NEIGHBOURS = {
    "labels(deps, //b:t)": "//c:guarded.txt //c:leaf //c:out.h",
    "labels(outs, //b:t + //c:gen)": "//b:t.1 //c:out.h //c:spare.h",
    "labels(one, //b:t) + labels($tool, //b:t)": "//defs:fallback //defs:tool",
    "labels(text, //b:t) + labels(nothing, //b:*) + labels(visibility, //c:leaf)": "",
    "labels($config_dependencies, //b:t)": "//c:off //c:on",
    "tests(//a:every)": "//a:long //a:quick",
    "tests(//a:fast)": "//a:quick",
    "tests(//a:named)": "//a:by_hand //a:quick",
    "tests(//a:a + //a:long)": "//a:long",
    "siblings(//b:t.1)": B_TARGETS,
    "same_pkg_direct_rdeps(//c:gen + //c:leaf + //g:inner)": "//c:out.h //c:spare.h //g:outer"
    " //g:unused",
    "loadfiles(//b:t + //a)": "//defs:defs.bzl //defs:inner.bzl",
    "buildfiles(//b:t + @ext//e)": "//b:BUILD //defs:BUILD //defs:defs.bzl //defs:inner.bzl"
    " @ext//e:BUILD",
}

CASES = PATTERNS | OPERATORS | WALKS | FILTERS | NEIGHBOURS


def arguments_of(case):
    query, _, flags = case.partition(" | ")
    return ["query", query, "--noimplicit_deps", *flags.split()]
