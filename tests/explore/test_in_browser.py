"""The page in headless Chromium. Every test also fails on a console error, or a request."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, cli, shop, tmp_path):
    page, path, faults = browser.new_page(), tmp_path / "page.html", []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def open_page(arguments="", view=""):
        assert cli(f"explore --out {path} {arguments}", shop).exit in (0, 3)
        page.goto(f"{path.as_uri()}#{view}")
        page.wait_for_selector("h1")
        return page

    yield open_page
    page.close()
    assert faults == []


def type_and_choose(page, text):
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_the_overview_has_users_on_top_and_the_lighter_direction_as_a_back_edge(visit):
    page = visit()
    expect(page.locator("th[scope=row]")).to_have_text(["app", "ui", "base"])
    expect(page.locator("td.back a")).to_have_attribute("title", "base uses ui: 1 back edge")
    page.click("td.back a")
    expect(page.locator(".edge")).to_have_text("//base:log → //ui:colorsdepsbase/BUILD:3")
    page.go_back()
    page.get_by_role("rowheader").get_by_role("link", name="ui").click()
    expect(page.locator("th[scope=row]")).to_have_text(["(own rules)", "gl"])


def test_search_focus_and_back_work_from_the_keyboard(visit):
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("MAIN")
    expect(page.get_by_role("option")).to_have_text(["//app:main", "//app:main_test"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("//app:main_test")
    page.keyboard.press("/")
    type_and_choose(page, "ui wind")
    users, dependencies = (page.get_by_role("region", name=x) for x in ("Users", "Dependencies"))
    expect(users.get_by_role("link")).to_have_text(["//app:main", "//app:main_test"])
    expect(dependencies.locator("small").last).to_have_text("depsif //:gpuui/BUILD:7")
    page.reload()
    expect(page.locator("h1")).to_have_text("//ui:window")
    page.go_back()
    expect(page.locator("h1")).to_have_text("//app:main_test")


def test_arrow_keys_move_in_the_matrix(visit):
    page = visit()
    page.locator("th[scope=row] a").first.focus()
    for key in "ArrowDown", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("ui uses base")


def test_a_run_of_empty_cells_is_one_and_keeps_the_columns(visit, shop):
    shop |= {f"p{n}/BUILD": 'cc_library(name = "p", deps = ["//base:log"])' for n in range(6)}
    page = visit()
    assert page.locator("td").count() <= 9 * 6
    column = page.get_by_role("columnheader", name="base").bounding_box()
    for n in range(6):
        cell = page.get_by_title(f"p{n} uses base").locator("..").bounding_box()
        assert (cell["x"], cell["width"]) == (column["x"], column["width"])


def test_a_folder_holds_no_rule_of_one_whose_name_begins_alike(visit, shop):
    shop |= {f"{x}/BUILD": 'filegroup(name = "f")' for x in ("u", "ui-kit", "ui/gl2", "ui0")}
    for folder, rules in ("//ui/", "4 rules"), ("//ui:", "2 rules"), ("//ui/gl/", "1 rule"):
        expect(visit(view=f"folder={folder}").locator(".facts span")).to_have_text(rules)


def test_the_path_between_two_targets(visit):
    page = visit(view="target=//app:main_test")
    page.get_by_role("link", name="Path from here").click()
    page.locator("#to").focus()
    type_and_choose(page, "colors")
    path = ["//app:main_test", "//ui:window", "//base:log", "//ui:colors"]
    expect(page.locator(".path a")).to_have_text(path)
    page = visit(view="view=path&from=//ui:colors&to=//base:log")
    expect(page.locator("main")).to_contain_text("a path the other way")


def test_a_hostile_label_stays_text(visit, hostile):
    page = visit()
    page.keyboard.press("/")
    type_and_choose(page, "</script><img")
    expect(page.locator("h1")).to_have_text(hostile)
    page.get_by_role("link", name="//base:table").click()
    page.get_by_role("link", name=hostile).click()
    expect(page.locator("h1")).to_have_text(hostile)
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.parametrize(
    "view", ["target=<b>", "folder=//nope/", "users=x&used=y", "graph=%", "folder=/"]
)
def test_an_address_that_fits_nothing_is_no_error(visit, view):
    expect(visit(view=view).locator("h1")).to_be_visible()


def test_before_and_after_follow_a_moved_rule(visit):
    page = visit("--migration split", "target=//gl:context")
    page.get_by_role("link", name="Before").click()
    expect(page.locator("h1")).to_have_text("//ui/gl:context")
    page.get_by_role("link", name="After").click()
    page.get_by_role("link", name="Change").click()
    expect(page.locator(".edge")).to_contain_text("//app:main → //ui:colors")


def test_a_broken_package_is_shown(visit, shop):
    shop["old/BUILD"] = "cc_library(name = missing)"
    expect(visit().locator("summary")).to_have_text("Partial: 1 error")


@pytest.mark.parametrize("view", ["", "target=//ui:window", "view=path"])
def test_a_narrow_dark_window_does_not_scroll_sideways(visit, view):
    page = visit(view=view)
    page.set_viewport_size({"width": 340, "height": 600})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 340
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
