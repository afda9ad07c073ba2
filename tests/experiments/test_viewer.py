import re
import shutil
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from clustercoref import Document, parse_brackets
from clustercoref.agents import (
    ClarkManning,
    Oracle,
    RandomPolicy,
    Resolver,
    RuleDetector,
    StringMatch,
    record,
)
from clustercoref.envs import read_trajectory, write_trajectory
from clustercoref.experiments import load_policy, view
from clustercoref.experiments.inspection.steps import costliest, print_actions

READY = "body[aria-busy=false]"
FAMILY, PERSIAN = "👨\u200d👩\u200d👧\u200d👦", "می\u200cخواهم"  # noqa: RUF001
TYPED = f'  "Ann\'s <b>cat</b>," she said.\n\n\t张伟昨天到了。 {FAMILY}🇳🇱 {PERSIAN}  cafe\u0301\n'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = "chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path
        if not (program := next(filter(None, map(shutil.which, names)), None)):
            pytest.skip("there is no Chromium; `playwright install chromium` gets one")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, tmp_path):
    """Afterwards it checks that the page made no error and asked for nothing outside itself."""
    page, faults = browser.new_page(viewport={"width": 1366, "height": 600}), []
    page.set_default_timeout(10_000)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    own = (tmp_path.as_uri(), "data:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def show(page, tmp_path):
    def open_page(*trajectories, at=""):
        view(*trajectories).save(path := tmp_path / "page.html")
        page.goto(f"{path.as_uri()}#{at}")
        page.wait_for_selector(READY)
        return page

    return open_page


@pytest.fixture(scope="module")
def long_episode():
    """Each sentence has one mention, and string match joins those with the same name."""
    tokens = [word for i in range(1200) for word in (f"name{i % 3}", "saw", f"thing{i}", ".")]
    sentences = [(i, i + 4) for i in range(0, len(tokens), 4)]
    clusters = [[(i, i + 1)] for i, _ in sentences]
    return record(StringMatch(), Document("long", tokens, sentences, clusters))


@pytest.fixture(scope="module")
def explained():
    """32 candidates a step, each with a heat map, and a pass where a merge was best."""

    class Joiner(ClarkManning):
        def scores(self, encoded, offers):
            return [[0, *(k / 7 - 1.2345 for k in range(offers.width))]]

    clusters = [[(i, i + 1) for i in range(first, 90, 5)] for first in range(5)]
    document = Document("wide", [f"somebody{i}" for i in range(90)], clusters=clusters)
    return record(Joiner(max_candidates=32), document, force=dict.fromkeys(range(1, 60), 0))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def mentions(page, selector):
    found = page.locator(f".mention{selector}").evaluate_all(
        "all => all.map(e => e.dataset.mention)"
    )
    return list(map(int, found))


def shown_clusters(page):
    labels = page.locator(".mention > sub").evaluate_all(
        "all => all.map(e => [Number(e.parentNode.dataset.mention), e.textContent])"
    )
    return {frozenset(i for i, other in labels if other == label) for _, label in labels if label}


def shown_text(page):
    page.locator(".text :is(sub, sup)").evaluate_all("all => all.forEach(e => e.remove())")
    return page.text_content(".text")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_step(page, number):
    expect(page.locator("#position")).to_contain_text(f"step {number} of")
    expect(page.locator("#slider")).to_have_value(str(number))


def expect_in_sight(page, selector):
    expect(page.locator(selector).first).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("agenda", ["left-to-right", "best-first"])
def test_each_step_shows_its_clusters_forwards_and_backwards(show, story, agenda):
    policy = RandomPolicy()
    policy.agenda = agenda
    played = record(policy, story)
    page, history = show(played), [set()]
    for step, candidates in zip(played.steps, played.candidates, strict=True):
        press(page, "ArrowRight")
        one, other = map(frozenset, candidates[step.action - 1])
        history.append(history[-1] - {one, other} | {one | other} if step.action else history[-1])
        assert shown_clusters(page) == history[-1]
        assert texts(page, ".chosen td")[0] == str(step.action)
        assert texts(page, "#score") == [f"{100 * step.score:.2f}"]
    for clusters in reversed(history[:-1]):
        press(page, "ArrowLeft")
        assert shown_clusters(page) == clusters


def test_play_runs_from_the_slider_to_the_end(show, story):
    page = show(record(Oracle(), story))
    page.locator("#slider").fill("8")
    page.click("#play")
    expect_step(page, 9)
    expect(page.locator("#play")).to_have_text("Play")


def test_a_clicked_mention_shows_its_merge_and_stays_selected(show, story):
    page = show(record(Oracle(), story), at="view=tree")
    page.locator(".mention", has_text="him").click()
    expect_step(page, 8)
    press(page, "ArrowRight")
    assert texts(page, ".tree b") == ["Bob", "He", "him"]
    assert mentions(page, ".selected") == [3, 4, 8]
    press(page, "Escape")
    assert texts(page, ".tree b") == ["Ann", "her", "Ann", "she"]
    assert mentions(page, ".selected") == []


def test_the_url_holds_the_place_through_a_reload_and_back(show, story):
    page = show(record(Oracle(), story))
    page.locator(".mention", has_text="him").click()
    page.click("#tabs [value=tree]")
    page.check("#gold")
    press(page, "ArrowLeft")
    expect(page).to_have_url(re.compile("#step=7&view=tree&mention=8&gold=true$"))
    page.reload()
    page.wait_for_selector(READY)
    expect_step(page, 7)
    assert texts(page, ".tree [aria-current] b") == ["him"] and page.is_checked("#gold")
    page.go_back()
    expect_step(page, 8)
    assert texts(page, "#tabs [aria-pressed=true]") == ["Costliest"]
    page.locator("#slider").fill("3")
    expect(page).to_have_url(re.compile("step=3"))
    page.goto("about:blank")
    page.go_back()
    expect_step(page, 3)


def test_a_url_that_names_no_place_opens_the_start(show, story):
    page = show(record(Oracle(), story), at="step=99&view=x&mention=-1&side=1&action=0&token=1e9")
    expect_step(page, 0)
    assert texts(page, "#tabs [aria-pressed=true]") == ["Costliest"]


def test_figures_are_the_terminals(show, story, capsys):
    played = record(RandomPolicy(), story)
    # This reward shows as 0.13, not 0.12, if it is first rounded to four decimals.
    edge = played.steps[0]._replace(rewards=(0.0, 0.00124996))
    played = replace(played, steps=(edge, *played.steps[1:]))
    page = show(played)
    for number in range(1, len(played.steps) + 1):
        press(page, "ArrowRight")
        print_actions(played, number)
        lines = [line.split() for line in capsys.readouterr().out.splitlines()[3:]]
        cells = texts(page, ".actions td")
        shown = sorted(zip(cells[::4], cells[2::4], cells[3::4], strict=True))
        assert shown == [(line[0], *line[-2:]) for line in lines]


def test_the_costliest_steps_are_listed_as_in_the_terminal(show, story):
    played = record(RandomPolicy(), story)
    page, order = show(played), costliest(played)
    assert texts(page, "#view .figure:first-child") == list(map(str, order))
    assert texts(page, "#view .loss") == [f"{100 * played.steps[n - 1].cost:.2f}" for n in order]
    page.locator("#view .item").nth(1).click()
    expect_step(page, order[1])


def test_the_heat_map_has_the_shares_of_each_merge_with_labels(show, sample_run, story):
    played = record(load_policy(sample_run), story)
    page = show(played, at=f"step={len(played.steps)}")

    def words(mention):
        return story.text(played.mentions[mention])

    for action, shares in enumerate(played.steps[-1].shares, start=1):
        page.click(f".actions [data-key='{action}']")
        assert texts(page, ".heat thead b") == list(map(words, shares.rows))
        for j, column in zip(shares.columns, zip(*shares.values, strict=True), strict=True):
            row = texts(page, f".heat [data-key='{j}'] :is(b, td)")
            assert row == [words(j), *(f"{share:+.2f}" for share in column)]
        largest = max(abs(share) for share, _, _ in shares.pairs())
        assert texts(page, ".scale") == [f"-{largest:.2f}+{largest:.2f}"]


@pytest.mark.parametrize("sides", [1, 2])
def test_a_costly_pass_has_its_reason_in_sight_on_a_low_screen(show, explained, sides):
    step = explained.steps[54]
    assert step.action == 0 < step.best_action and len(step.links) == 32
    page = show(*[explained] * sides, at="step=55-55")
    expect(page.locator("#A .shares h2")).to_contain_text(f"action {step.best_action}'s")
    page.locator("#A .offers .scrolls").evaluate("e => e.scrollTop = e.scrollHeight")
    for part in (".heat td", ".scale", ".sum", ".chosen", "tr:has(.note:text('best'))", ".anaphor"):
        expect_in_sight(page, f"#A {part}")


@pytest.mark.parametrize("sides", [1, 2])
@pytest.mark.parametrize("width", [390, 768])
def test_candidates_are_readable_on_a_narrow_screen(show, page, explained, width, sides):
    page.set_viewport_size({"width": width, "height": 800})
    show(*[explained] * sides, at="step=80-80")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".merge").first.bounding_box()["width"] > 130


def test_the_gold_view_blames_the_mention_that_came_in_wrongly(show):
    document = parse_brackets("[Al]1 [Bo]2 [he]2 [his]2 it [Cy]3 [him]1")
    spans = [(i, i + 1) for i in range(7)]

    class Scripted(StringMatch):
        def scores(self, encoded, offers):
            links = zip(offers.anaphors[0], offers.antecedents[0], strict=True)
            return [[0.5, *(float(link in {(2, 0), (3, 2), (5, 4)}) for link in links)]]

    page = show(record(Scripted(), document, mentions=lambda _: spans), at="step=5")
    expect(page.locator("#gold-legend")).to_be_hidden()
    assert not any(texts(page, ".mention sup"))
    page.check("#gold")
    expect(page.locator("#gold-legend")).to_be_visible()
    assert texts(page, ".mention sup") == ["g1", "g2", "g2", "g2", "", "g3", "g1"]
    assert mentions(page, "[data-fault=wrong]") == [2, 5]  # and not Al, who is outnumbered
    assert mentions(page, "[data-fault=spurious]") == [4]
    assert mentions(page, "[data-fault=missed]") == []
    press(page, "ArrowRight")
    assert mentions(page, "[data-fault=missed]") == [6]


def test_the_gold_view_finds_no_fault_in_nested_mentions_that_start_together(show):
    document = parse_brackets("[[Al]1 , the baker]1 said [he]1 left")
    page = show(record(Oracle(), document), at="step=2&gold=true")
    assert mentions(page, "[data-fault='']") == [0, 1, 2]


def test_a_cluster_goes_by_its_name_in_any_language(show):
    document = replace(
        parse_brackets("[Manon]1 dit que [elle]1 part et [elle]1 rit"), language="fr"
    )
    page = show(record(Oracle(), document), at="view=entities")
    assert texts(page, "#view bdi") == ["Manon", "elle"]


@pytest.mark.parametrize(
    ("text", "detector", "said"),
    [
        ("Then [Ann Lee]1 lost [it]2", None, "gold mentions"),
        ("[Then]1 Ann Lee lost [it]2", RuleDetector(), "predicted mentions (1 spurious, 1 missed)"),
        ("Then Ann Lee lost it", lambda _: [(0, 1)], "predicted mentions"),
        ("Then Ann Lee lost it", lambda _: [], "no mentions"),
    ],
)
def test_the_page_says_where_its_mentions_and_gold_are_from(show, text, detector, said):
    played = record(StringMatch(), parse_brackets(text), mentions=detector)
    page = show(played, at="view=tree")
    press(page, "End")
    assert page.inner_text(".setting").endswith(said)
    assert page.locator(".mention").count() == len(played.mentions)
    assert page.is_visible("#no-gold") != played.has_gold
    assert bool(page.locator(".needs-gold:visible").count()) == played.has_gold


def test_a_step_in_a_long_text_changes_only_a_few_mentions(show, long_episode):
    page = show(long_episode, at="step=1000")
    expect_in_sight(page, ".mention.anaphor")
    assert mentions(page, ".anaphor") == [1000] and page.locator(".mention").count() < 300
    changed = page.evaluate("""() => {
      const observer = new MutationObserver(() => {});
      const all = { subtree: true, attributes: true, childList: true };
      for (const part of document.querySelectorAll(".text, #curve")) observer.observe(part, all);
      document.getElementById("forward").click();
      const touched = observer.takeRecords().map((record) => record.target);
      return new Set(touched.map((e) => e.closest(".mention") ?? e)).size;
    }""")
    assert changed == 4  # the last link's two ends, and the new one's
    page.locator(".text").evaluate("e => e.scrollTop = 0")
    expect(page.locator("[data-mention='3'] sub")).to_have_text("1")
    press(page, "Home")
    expect(page.locator("[data-mention='3'] sub")).to_have_text("")


def test_the_anaphor_stays_in_sight_when_the_window_changes(show, long_episode):
    page = show(long_episode, at="step=300")
    for width in (390, 1100):
        page.set_viewport_size({"width": width, "height": 800})
        expect_in_sight(page, ".mention.anaphor")


def test_the_charts_marks_do_not_overlap_and_count_every_harmful_merge(show, long_episode):
    page = show(long_episode)
    marks = page.locator("#curve rect")
    boxes = marks.evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")
    assert all(one["right"] <= other["left"] for one, other in pairwise(boxes))
    titles = [list(map(int, re.findall(r"\d+", title))) for title in marks.all_text_contents()]
    assert sum(count for count, _ in titles) == sum(s.harmful for s in long_episode.steps) > 100
    marks.last.click()
    expect_step(page, titles[-1][1])


def test_the_overview_leads_to_an_entity_at_a_place_in_the_text(show, long_episode):
    page = show(long_episode, at="view=entities")
    assert texts(page, "#view bdi") == ["name0", "name1", "name2"]
    page.locator(".strip").nth(1).click()
    [selected] = mentions(page, "[aria-current]")
    assert selected % 3 == 1 and abs(selected - 600) < 15
    expect_in_sight(page, ".mention[aria-current]")
    page.click("#tabs [value=tree]")
    assert page.locator(".tree .item").count() == 30 == page.locator(".tree g").count() + 1


def test_a_search_finds_words_and_mentions_anywhere(show, long_episode):
    page = show(long_episode)
    press(page, "/")
    for query, count in [("THING11", 1), ("hing119", 11), ("saw  thing7.", 1), ("(", 0)]:
        page.fill("#find", query)
        assert texts(page, "#summary") == [f"{count} found."]
    page.fill("#find", "thing900")
    press(page, "Enter")
    expect_in_sight(page, "[data-mention='900']")
    assert page.evaluate("[...CSS.highlights.get('found')].map(String)") == ["thing900"]
    page.fill("#find", "name2")
    page.click("#view [data-key=more]")
    press(page, "Enter")
    expect_step(page, 152)  # of the 51st


def test_the_keyboard_reaches_every_panel(show, explained):
    page = show(explained, at="step=55")
    page.focus("#find")
    press(page, "Tab", "ArrowUp", "ArrowUp", "Enter")
    expect_step(page, 53)
    press(page, "Tab", "ArrowDown", "Enter")
    action = texts(page, ".actions tbody td")[0]
    expect(page.locator(".shares h2")).to_contain_text(f"action {action}'s")
    press(page, "ArrowRight")
    expect(page.locator(".actions :focus")).to_have_count(1)
    press(page, "Tab")
    expect(page.locator(".heat :focus")).to_have_count(1)
    press(page, *["Tab"] * 5, "ArrowDown", "Enter")
    expect_step(page, costliest(explained)[1])


@pytest.mark.parametrize("clicked", ["#forward", "#gold", "#view .item", ".chosen", "#tabs button"])
def test_space_plays_after_a_click(show, page, explained, clicked):
    page.clock.install()
    show(explained, at="step=20")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.click(clicked)
    step, gold = page.input_value("#slider"), page.is_checked("#gold")
    for label in ("Pause", "Play"):
        press(page, " ")
        assert texts(page, "#play") == [label]
        assert (page.input_value("#slider"), page.is_checked("#gold")) == (step, gold)


def test_space_presses_a_control_that_tab_led_to(show, story):
    page = show(record(Oracle(), story))
    page.focus("#slider")
    press(page, "Tab", " ")
    assert page.is_checked("#gold") and texts(page, "#play") == ["Play"]


def test_escape_leaves_the_search_box_and_keeps_its_words(show, story):
    page = show(record(Oracle(), story))
    press(page, "/", "h", "e", "Escape", "ArrowRight")
    expect_step(page, 1)
    assert page.input_value("#find") == "he"


def test_a_phone_shows_a_searchs_count_and_the_text_of_the_side_that_was_tapped(show, page, story):
    page.set_viewport_size({"width": 390, "height": 600})
    show(record(StringMatch(), story), record(Oracle(), story))
    page.fill("#find", "Ann")
    expect(page.locator("#count")).to_have_text("2 found")
    expect_in_sight(page, "#count")
    for number, side in ((1, "B"), (0, "A")):
        page.click(f"#sides [value='{number}']")
        page.click("#view .item")
        expect_in_sight(page, f"#{side} .reading")
    page.click("#tabs [value=differences]")
    page.click("#view .item:has(.side.B)")
    expect_in_sight(page, "#B .reading")


def test_raw_text_is_shown_and_searched_as_it_was_typed(show, tmp_path):
    document = Resolver(StringMatch(), RuleDetector()).predict(TYPED).document.without_clusters()
    write_trajectory(record(StringMatch(), document, mentions=RuleDetector()), tmp_path / "t.json")
    page = show(read_trajectory(tmp_path / "t.json"))
    for query in ("\"Ann's", "cat", "张伟", FAMILY, "🇳🇱", PERSIAN, "cafe\u0301"):
        page.fill("#find", query)
        [found] = texts(page, "#view b")
        assert query in found and found in TYPED
    assert shown_text(page) == TYPED


def test_predict_writes_the_page_of_the_typed_text(cli, page, tmp_path):
    """It has several passages, and Windows' line ends."""
    (tmp_path / "a.txt").write_text(TYPED * 20, "utf-8", newline="\r\n")
    flags = ["--model", "string-match", "--detector", "rules", "--html", tmp_path / "a.html"]
    cli("predict", tmp_path / "a.txt", *flags)
    page.goto((tmp_path / "a.html").as_uri())
    page.wait_for_selector(READY)
    assert page.locator(".passage").count() > 2 and shown_text(page) == TYPED * 20


@pytest.mark.parametrize(
    ("name", "marked"), [("a.brackets", "[张三]1说[他]1"), ("a.sacr", "{A 张三}说{A 他}")]
)
def test_inspect_writes_the_page_of_the_typed_text(cli, page, tmp_path, name, marked):
    rest = f"来了。 <b> {FAMILY} {PERSIAN}"
    (tmp_path / name).write_text(marked + rest, "utf-8")
    cli("inspect", "--model", "oracle", "--data", tmp_path / name, "--html", tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    page.wait_for_selector(READY)
    assert shown_text(page).rstrip() == f"张三说他{rest}"


def test_entities_lists_every_final_cluster(show, story):
    played = record(StringMatch(), story)
    page = show(played, at="view=entities")
    assert min(map(len, played.clusters)) == 1
    assert page.locator("#view .item").count() == len(played.clusters)


def test_the_axis_of_a_perfect_score_ends_at_100(show):
    page = show(record(Oracle(), parse_brackets("[Al]1 left")))
    assert texts(page, "#curve text")[:3] == ["90", "95", "100"]


@pytest.mark.parametrize(
    ("rewards", "action", "verdict", "shown"),
    [
        ((0, 2e-6), 0, "missed reward", ["+0.0000", "+0.0002"]),
        ((0, -3e-5), 1, "▼ harmful merge", ["-0.003", "+0.000"]),
    ],
)
def test_a_small_loss_shows_in_the_figures(show, story, rewards, action, verdict, shown):
    played = record(Oracle(), story)
    step = played.steps[0]._replace(rewards=rewards, action=action)
    page = show(replace(played, steps=(step,)), at="step=1")
    assert texts(page, ".offers h2 .loss") == [verdict]
    assert texts(page, ".actions td.needs-gold") == shown
    assert float(texts(page, "#view .loss")[0]) > 0


def test_a_page_without_gold_speaks_of_no_harm(show, story):
    page = show(record(StringMatch(), story.without_clusters(), mentions=lambda _: story.mentions))
    press(page, "End")
    for tab in page.locator("#tabs button").all():
        tab.click()
        assert "harm" not in page.inner_text("body")


def test_right_to_left_text_runs_from_the_right_though_a_latin_word_starts_it(show):
    page = show(record(StringMatch(), parse_brackets("OK [דנה]1 ראתה את [משה]2 בחצר")))
    first, second = (mention.bounding_box()["x"] for mention in page.locator(".mention").all())
    panel = page.locator(".text").bounding_box()
    assert first > second > panel["x"] + panel["width"] / 2


def test_the_colours_follow_the_systems_theme(show, story):
    page = show(record(Oracle(), story), at="step=9")

    def brightness(selector, name):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{name}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    for theme, sign in (("light", 1), ("dark", -1)):
        page.emulate_media(color_scheme=theme)
        for selector in ("body", "section", ".merged", ".chip"):
            gap = brightness(selector, "backgroundColor") - brightness(selector, "color")
            assert sign * gap > 140


def test_two_episodes_jump_to_where_they_part(show):
    document = parse_brackets("[Al]1 [Al]1 [he]1 [Bo]2 [he]2")
    page = show(record(StringMatch(), document), record(Oracle(), document))
    assert texts(page, "#view .cut") == ["he + Al", "he + he", "he + Bo"]
    assert texts(page, "#view .side") == ["B", "A", "B"]
    for number in (2, 4, 2):
        page.click("#next-difference")
        expect_step(page, number)
    assert [texts(page, f"#{side} .chosen td")[0] for side in "AB"] == ["0", "1"]
    page.locator("#B .mention", has_text="Bo").click()
    page.reload()
    page.wait_for_selector(READY)
    assert texts(page, ".mention[aria-current]") == ["Bo", "Bo"]


def test_two_episodes_keep_pace_by_the_anaphor_though_their_mentions_differ(show, story):
    fewer = record(Oracle(), story, mentions=lambda _: story.mentions[3:])
    page = show(record(Oracle(), story), fewer)
    page.locator("#slider").fill("8")
    assert [heading[:6] for heading in texts(page, ".offers h2")] == ["Step 8", "Step 5"]
    assert texts(page, ".mention.anaphor") == ["him2", "him1"]


@pytest.mark.parametrize("order", [1, -1])
def test_beside_best_first_no_side_falls_back_to_the_start(show, sample_dev, order):
    best_first = StringMatch()
    best_first.agenda = "best-first"
    both = [record(policy, sample_dev[0]) for policy in (Oracle(), best_first)][::order]
    page = show(*both)
    for _ in both[0].steps:
        press(page, "ArrowRight")
        assert [heading[:4] for heading in texts(page, ".offers h2")] == ["Step", "Step"]
    numbers = list(map(int, texts(page, "#view .figure:first-child")))
    assert len(numbers) > 5 and numbers == sorted(numbers)
    for row, number in zip(page.locator("#view .item").all()[:3], numbers, strict=False):
        row.click()
        expect_step(page, number)


def test_two_that_agree_have_nowhere_to_jump(show, story):
    page = show(*[record(Oracle(), story)] * 2)
    assert page.is_disabled("#next-difference")
    assert texts(page, "#summary") == ["They make the same merges."]


def test_a_document_without_words_opens(show):
    page = show(record(StringMatch(), Document("empty", [])), at="find=a&view=search")
    assert texts(page, "#summary") == ["0 found."]


def test_markup_stays_text_and_crossing_mentions_keep_the_words(show):
    tokens = ["</script><img src=x onerror=alert(1)>", "<!--", "{{x}}", "&amp;", "\x00"]
    document = Document("<h2>", tokens, clusters=[[(0, 2), (1, 3)], [(3, 5)]])
    page = show(replace(record(ClarkManning(), document), policy="<img>"), at="find=<img")
    press(page, "End")
    for tab in page.locator("#tabs button").all():
        tab.click()
        assert page.locator("img").count() == 0 and page.inner_text("h1") == "<h2>"
    assert shown_text(page) == " ".join([*tokens[:-1], r"\x00"])
    assert texts(page, "[data-mention='1']") == ["<!--", "{{x}}"]


def test_a_mention_may_cross_from_one_passage_to_the_next(show):
    document = Document("one sentence", ["a"] * 400, clusters=[[(0, 1), (358, 362)]])
    page = show(record(Oracle(), document), at="step=1")
    assert texts(page, "[data-mention='1']") == ["a a", "a a1"]


def test_a_notebook_gets_the_same_page_in_a_frame(page, story, tmp_path):
    path = tmp_path / "notebook.html"
    path.write_text("<!doctype html>" + view(record(Oracle(), story))._repr_html_(), "utf-8")
    page.goto(path.as_uri())
    frame = page.frame_locator("iframe")
    frame.locator(".mention", has_text="him").click()
    expect(frame.locator("#position")).to_have_text("step 8 of 9")


def test_a_page_of_500_mentions_with_heat_maps_stays_under_2_megabytes():
    clusters = [[(i, i + 1) for i in range(first, 500, 9)] for first in range(9)]
    document = Document("long", [f"name{i % 9}" for i in range(500)], clusters=clusters)

    class Joiner(ClarkManning):
        def scores(self, encoded, offers):
            sizes = np.zeros(offers.width)
            sizes[: offers.counts[0]] = [len(other) for _, other in offers.states()[0].candidates]
            return [[0, *np.where(sizes < 60, sizes, -1)]]

    played = record(Joiner(agenda="easy-first", max_candidates=32), document)
    assert max(map(len, played.clusters)) > 50
    assert len(view(played).html.encode()) < 2_000_000


def test_a_drop_is_shown_and_takes_its_mention_out(show):
    document = parse_brackets("So [Ann]1 said [she]1 won .")
    both = {"document": document, "mentions": lambda _: [(0, 1), (1, 2), (3, 4)]}
    page = show(played := record(Oracle(drop=True), **both), at="step=1&view=entities")
    assert texts(page, ".actions .merge") == ["chosenbestdrop", "pass"]
    assert texts(page, ".mention.dropped") == ["So"]
    assert "The final clusters (1)" in page.inner_text("body")
    page.goto("about:blank")  # a new fragment alone would not load the new page
    page = show(played, record(Oracle(), **both), at="view=differences")
    assert "So: drop" in page.inner_text("body")
