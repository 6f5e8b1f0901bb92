"""The hand-outs of the lessons, in real Chromium."""

import json
import re

import pages


def stops_of(number):
    return json.loads(pages.LESSONS[number].read_text())["stops"]


class LessonsTest(pages.PageTest):
    def go(self, link):
        self.browser.navigate(lambda: self.browser.click(link))

    def test_it_opens_on_the_title_and_the_first_stop(self):
        self.browser.open(self.lesson("01"))
        shown = self.browser.shown("body")
        self.assertEqual(shown.split("\n\n")[:2], ["Lesson", "Two clocks and a watermark"])
        self.assertEqual([stop["caption"] in shown for stop in stops_of("01")[:2]], [True, False])
        self.assertNotIn("production", shown)
        bottom = self.browser.evaluate("document.querySelector('#stop-1 figure').getBoundingClientRect().bottom")
        self.assertLess(bottom, self.size[1])

    def test_a_prediction_shows_its_scene_and_then_judges_the_answer(self):
        browser = self.browser
        for choice, verdict in [("wrong", "Not quite."), ("right", "Right.")]:
            browser.open(self.lesson("02"), "#stop-3")
            before = browser.shown(".steps")
            self.assertIn("watermark 10:46", before)
            for answer in ["retract\n", "3 events", "Right.", stops_of("02")[2]["caption"]]:
                self.assertNotIn(answer, before)
            browser.click(f"#stop-3 .{choice} + label")
            self.assertIn(f"{verdict} {stops_of('02')[2]['caption']}", browser.shown(".steps"))
            self.assertIn("3 events", browser.shown("#stop-3 .answer figure"))
            self.assertEqual(browser.shown(".steps").count("watermark 10:46"), 1)

    def test_back_returns_to_the_stop_before_and_takes_the_player_along(self):
        browser = self.browser
        browser.open(self.lesson("01"))
        self.go("#stop-1 [href='#stop-2']")
        self.go("#stop-2 [href='#stop-4']")
        self.assertIn("e6 happened", browser.text("#frame .caption"))
        for stop, frame in [(1, "e3 happened"), (0, "Nothing has arrived")]:
            browser.navigate(lambda: browser.evaluate("history.back()"))
            self.assertEqual(browser.shown(".steps").count("Next →"), 1)
            self.assertIn(stops_of("01")[stop]["caption"], browser.shown(".steps"))
            self.assertIn(frame, browser.text("#frame .caption"))

    def test_a_comparison_shows_each_option_at_the_stop(self):
        self.browser.open(self.lesson("03"), "#stop-2")
        self.browser.click("#stop-2 label")
        lanes = self.browser.evaluate("[...document.querySelectorAll('#stop-2 .answer figure')].map((f) => f.innerText)")
        self.assertEqual([re.search(r"[59]0\.00", each)[0] for each in lanes], ["50.00", "50.00", "90.00"])

    def test_paper_has_every_stop_with_its_picture(self):
        self.browser.open(self.lesson("01"), "#stop-2")
        paper = self.browser.printed()
        stops = stops_of("01")
        self.assertEqual(paper.count("event time across"), len(stops))
        for stop in stops:
            self.assertIn(" ".join(stop["caption"].split()[:6]), paper)
        self.assertIn("3 min behind the watermark", paper)
        self.assertNotIn("Next →", paper)

    def test_a_worksheet_states_the_settings_before_the_answers(self):
        self.browser.open(self.export("worksheet", pages.LESSONS["01"], "--kind", "worksheet"))
        for text in [self.browser.shown("body"), self.browser.printed()]:
            self.assertEqual(text[: text.index("Answers")].count("The watermark trails by 2 min"), 2)
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), self.size[0])


class LessonsOnAPhoneTest(LessonsTest):
    size = pages.PHONE
