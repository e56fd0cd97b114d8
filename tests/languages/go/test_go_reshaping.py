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
