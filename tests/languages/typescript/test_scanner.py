import pytest

from buildgraph.languages.language import Import, When
from buildgraph.languages.typescript.scanner import Scanner
from buildgraph.languages.typescript.statements import respelt
from buildgraph.languages.typescript.syntax import parse_source
from buildgraph.text.edits import apply_edits


def scan(text, path="a.ts"):
    tree = parse_source(path, text)
    assert tree.error is None
    found = Scanner(path, text, tree).imports()
    assert all(text[x.span.start : x.span.end] == x.name for x in found if x.name)
    return [each.name for each in found]


@pytest.mark.parametrize(
    "text",
    [
        "import x, {y as z} from './a'",
        'import /* c */ "./a";',
        "import type X = require('./a');",
        "export import X = require('./a');",
        "import defer * as x from './a';",
        "export * as x from\r\n  './a';",
        "export type * from './a';",
        "export {x} from './a' with {type: 'json'};",
        "const größe = '😀'; await import(/* chunk */ `./a`);",
        "let x: import('./a').B<string>[];",
        "await original<typeof import('./a')>();",
        "require.resolve('./a');",
        "import.meta.resolve('./a');",
        "jest.mock('./a', () => 1); jest.fn('./b');",
        "vi.importActual('./a');",
        "new URL('./a', import.meta.url); new URL('./b', base);",
        "declare module './a' {}\ndeclare module 'b' {}",
        '/// <reference path="./a" />',
        "@Component({templateUrl: './a'}) class A {}\nf({templateUrl: './b'});",
        "@Component({styleUrls: ['./a']}) class A {}",
    ],
)
def test_every_form_of_import_is_found(text):
    assert scan(text) == ["./a"]


@pytest.mark.parametrize(
    "text",
    [
        "// import './a'\n/* require('./a') */",
        "const s = \"import './a'\", t = `require('./a')`, r = /import('a')/;",
        "x.require('./a'); Array.from('./a'); const from = 'a';",
        "/** @type {import('./a').A} */ let a;",
    ],
)
def test_what_only_looks_like_one_is_not(text):
    assert scan(text) == []


def test_jsdoc_types_count_in_javascript():
    text = "/** @type {import('./a').A} Use import('./c'). */\n/** @import {B} from './b' */ <p/>"
    assert scan(text, "a.js") == ["./a", "./b"]


def test_a_computed_name_gives_its_folder_too():
    assert scan("import(`./texts/${x}.js`); require(x);") == ["", "./texts/", ""]


@pytest.mark.parametrize(
    "text",
    [
        "interface A<in out T, out U> { abstract: 1 }",
        "let f: (string) => void, g: ({a}?: B) => void;",
        "class A { static accessor x = 1 }",
        "declare module 'a' { global { var x: 1 } }",
        "styled.div<{a: 1; b(): C<D>}>`color: red`;",
        "interface A {\n  <T>(a: T): void\n\n  // (other)\n  <T>(b: T): void\n}",
        "for (await using x of y) {}",
        "export default function (): void;",
        "#!/usr/bin/env node\nlet\u00a0a = <T>b;",
    ],
)
def test_sound_code_that_the_grammar_lacks_parses(text):
    assert parse_source("a.ts", text).error is None


@pytest.mark.parametrize("line", ["import {a from './a';", "const = ;", "let s = 'a;", "f(1, 2;"])
def test_an_error_is_placed_on_its_line(line):
    text = f"export type * from './b';\nlet b;\n{line}\nlet c;\n"
    assert text.count("\n", 0, parse_source("a.ts", text).error) == 2


def lines(*names):
    return "".join(f"import {{{name[-1]}}} from '{name}';\n" for name in names)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (lines("./a", "./b", "./c"), "import {b} from './b';\n" + lines("./c") + "A"),
        (lines("./c", "./a", "./b"), lines("./c") + "A" + lines("./b")),
        (lines("rx", "./a", "./b"), lines("rx", "./b") + "A"),
        (lines("./a") + "\n" + lines("./b"), "A\n" + lines("./b")),
        (lines("./a") + "import './b';\n" + lines("./c"), "Aimport './b';\n" + lines("./c")),
        ("// Licence\n" + lines("./a", "./b"), "// Licence\n" + lines("./b") + "A"),
        ("// @ts-ignore\n" + lines("./a", "./b"), lines("./b") + "// @ts-ignore\nA"),
        (lines("./a") + "// On b.\n" + lines("./b"), "// On b.\n" + lines("./b") + "A"),
        (
            "export * from './a' // A.\nexport {\n  b,\n} from './b'",
            "export {\n  b,\n} from './b'\nexport * from './z' // A.",
        ),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_sorted_block_stays_sorted(before, after, end):
    after = after.replace("A.", "\0").replace("A", "import {a} from './z';\n").replace("\0", "A.")
    before, new = before.replace("\n", end), Import("./z", "module", When.ALWAYS, None)
    edits = respelt("a.ts", before, {("./a", "module"): new}).edits
    assert apply_edits(before, edits) == after.replace("\n", end)
