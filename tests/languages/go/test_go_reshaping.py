import pytest

from tests.languages.go.conftest import library

SHOP = library(
    "shop",
    ["//money"],
    rate='import "x.io/m/money"\n\nconst Rate = money.Cent\n',
    cart="const Total = 2 * Rate\n",
)
MONEY = library("money", m="const Cent = 1\n")
APP = library("app", ["//shop"], a='import "x.io/m/shop"\n\nconst A = shop.Rate\n')


def test_a_part_of_a_split_is_a_package_of_its_own(go):
    steps = '[[step]]\nop = "split"\ntarget = "//shop"\ninto = {"//tax" = ["rate.go"]}\n'
    go.run("migrate m.toml", {"m.toml": steps}, SHOP, MONEY, APP)
    assert 'importpath = "x.io/m/tax"' in go["tax/BUILD"]
    assert go["tax/rate.go"] == SHOP["shop/rate.go"].replace("shop", "tax")
    assert go["shop/cart.go"].endswith('import "x.io/m/tax"\n\nconst Total = 2 * tax.Rate\n')
    assert go["app/a.go"] == APP["app/a.go"].replace("shop", "tax")
    go.run("check --select missing-dep,unused-dep")


def test_a_package_is_not_split_within_its_folder(go):
    steps = '[[step]]\nop = "split"\ntarget = "//shop"\ninto = {"//shop:rate" = ["rate.go"]}\n'
    assert "would both be" in go.run("migrate m.toml", {"m.toml": steps}, SHOP, MONEY, APP, exit=1)


def test_a_merge_makes_one_package(go):
    user = library("b", ["//money"], b='import "x.io/m/money"\n\nconst B = money.Cent\n')
    go.step({"op": "merge", "from": "//money", "into": "//shop"}, SHOP, MONEY, APP, user)
    assert go["shop/rate.go"] == "package shop\n\nconst Rate = Cent\n"
    assert go["shop/m.go"] == "package shop\n\nconst Cent = 1\n"
    assert go["b/b.go"] == user["b/b.go"].replace("money", "shop")
    go.run("check --select missing-dep,unused-dep")


def test_a_new_library_gets_its_import_path_and_dependencies(go):
    keys = 'op = "create"\ntarget = "//tax"\nrule = "go_library"\nattrs.srcs = ["rate.go"]\n'
    files = {"m.toml": f"[[step]]\n{keys}", "tax/rate.go": SHOP["shop/rate.go"]}
    go.run("migrate m.toml", files, MONEY)
    assert 'importpath = "x.io/m/tax"' in go["tax/BUILD"]
    assert 'deps = ["//money"]' in go["tax/BUILD"]


NET, RPC = "@org_golang_x_net//context/ctxhttp:go_default_library", "@apis//rpc:status_go_proto"
GET = 'import "golang.org/x/net/context/ctxhttp"\n\nvar Get = ctxhttp.Get\n'
STATUS = 'import "google.golang.org/genproto/rpc/status"\n\nvar %s status.Status\n'
SPLIT = {"m.toml": '[[step]]\nop = "split"\ntarget = "//shop"\ninto = {"//tax" = ["rate.go"]}\n'}


def absent(go, folder):
    return [x for x in (NET, RPC) if x in go[f"{folder}/BUILD"]]


@pytest.mark.parametrize(
    ("rate", "cart", "part", "rest"),
    [
        (GET, STATUS % "S", [NET], [RPC]),
        (STATUS % "S", GET, [RPC], [NET]),
        ('import "fmt"\n\nvar P = fmt.Sprint\n', STATUS % "S", [], [NET, RPC]),
        (STATUS % "S", STATUS % "T", [NET, RPC], [NET, RPC]),
        ('import "corp/rpc"\n\nvar S rpc.Status\n', GET, [RPC], [NET]),
    ],
)
def test_a_library_that_is_not_on_disk_goes_where_it_may_be_imported(go, rate, cart, part, rest):
    said = go.run("migrate m.toml", SPLIT, library("shop", [NET, RPC], rate=rate, cart=cart))
    assert (absent(go, "tax"), absent(go, "shop")) == (part, rest)
    assert "imports from" not in said


@pytest.mark.parametrize(
    ("rate", "cart", "taken", "left"),
    [(GET, STATUS % "S", [NET], [RPC]), (STATUS % "S", GET, [RPC], [NET, RPC])],
)
def test_a_file_takes_along_the_absent_libraries_that_it_may_import(go, rate, cart, taken, left):
    shop = library("shop", [NET, RPC], rate=rate, cart=cart)
    go.run("move shop/rate.go money/rate.go", shop, MONEY)
    assert (absent(go, "money"), absent(go, "shop")) == (taken, left)


def test_an_absent_library_in_another_branch_may_give_the_same_import(go):
    shop = library("shop", [], rate=GET, cart="const C = 1\n")
    branches = f'select({{"@os//:linux": ["{NET}"], "//conditions:default": ["{RPC}"]}})'
    shop["shop/BUILD"] = shop["shop/BUILD"].replace("[]", branches)
    go.run("migrate m.toml", SPLIT, shop)
    assert absent(go, "tax") == [NET, RPC]


def test_an_import_needs_the_library_that_is_named_for_it(go):
    said = go.step({"op": "remove_dep", "label": NET}, library("shop", [NET], a=GET), exit=1)
    assert "which none of its dependencies would provide" in said
    go.run("move @org_golang_x_net//... @net//...")
    assert "@net//context" in go["shop/BUILD"]


def test_a_select_goes_with_the_file_that_needs_it(go):
    shop = library("shop", ["//web"], rate=GET, cart='import _ "x.io/m/web"\n')
    branches = f'select({{"@os//:linux": ["{NET}"], "//conditions:default": []}})'
    shop["shop/BUILD"] = shop["shop/BUILD"].replace('["//web"]', f'["//web"] + {branches}')
    go.run("migrate m.toml", SPLIT, shop, library("web", [NET], w=GET))
    assert 'deps = ["//web"])' in go["shop/BUILD"]
    assert NET in go["tax/BUILD"]
    assert "//web" not in go["tax/BUILD"]


TEST = 'load("@rules_go//go:def.bzl", "go_test")\n'
TESTED = {"money/m_test.go": "package money\n\nconst Two = 2 * Cent\n"}


def test_a_merge_takes_the_tests_along(go, root):
    call = 'go_test(name = "money_test", srcs = ["m_test.go"], embed = [":money"])\n'
    tested = TESTED | {"money/BUILD": TEST + MONEY["money/BUILD"] + call}
    go.step({"op": "merge", "from": "//money", "into": "//shop"}, SHOP, MONEY, tested)
    assert go["shop/m_test.go"] == TESTED["money/m_test.go"].replace("money", "shop")
    assert call.replace(":money", ":shop") in go["shop/BUILD"]
    assert not (root / "money").exists()


def test_a_new_test_embeds_the_library_of_its_package(go):
    keys = "target=//money:t rule=go_test load=@rules_go//go:def.bzl 'attrs={srcs=[\"m_test.go\"]}'"
    go.run(f"edit create {keys}", MONEY, TESTED)
    assert 'embed = [":money"]' in go["money/BUILD"]
