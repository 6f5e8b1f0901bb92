"""The hand-outs of the lessons, in real Chromium."""

import json
import re

import pages

# Each label of the visible drawings: its size on screen, whether it is cut, and the labels that it overlaps.
LABELS = """[...document.querySelectorAll('.steps svg')].filter((svg) => svg.checkVisibility()).flatMap((svg) => {
    const scale = svg.getBoundingClientRect().width / svg.viewBox.baseVal.width;
    const opaque = [...svg.querySelectorAll('g[fill^="#"]:not([fill-opacity], [opacity], [transform]) > path')]
        .map((shape) => ({shape, area: shape.getBBox()}));
    const labels = [...svg.querySelectorAll('text')].filter((text) => !text.parentNode.hasAttribute('transform'))
        .map((text) => {
            const size = parseFloat(getComputedStyle(text).fontSize);
            const [x, y, width] = ['x', 'y', 'textLength'].map((name) => Number(text.getAttribute(name)));
            const clip = text.closest('[clip-path]').previousElementSibling.firstChild;
            const [left, top, across, down] = ['x', 'y', 'width', 'height'].map((name) => clip[name].baseVal.value);
            const box = {left: x + 1, right: x + width - 1, top: y - 0.7 * size, bottom: y};
            // A reopened window lies wholly behind its published form, with its words.
            const covers = ({shape, area}) => text.compareDocumentPosition(shape) & Node.DOCUMENT_POSITION_FOLLOWING &&
                area.x < box.left && area.x + area.width > box.right &&
                area.y < box.top && area.y + area.height > box.bottom && shape.closest('[clip-path]').contains(text);
            const hidden = box.top > top + down || box.bottom < top || opaque.some(covers);
            const cut = box.left < left || box.right > left + across || box.top < top || box.bottom > top + down;
            return {text: text.textContent, size: size * scale, box, hidden, cut};
        }).filter((label) => !label.hidden);
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return labels.map((label) => ({...label,
        over: labels.filter((other) => other !== label && meet(label.box, other.box)).map((other) => other.text)}));
})"""

# Totals and times that a caption works out and its picture does not print. The app's tests hold these to the engine.
NOT_DRAWN = {
    "01.6": "8 9",
    "02.3": "31",
    "02.4": "10:01 10:31",
    "02.5": "30",
    "05.2": "20",
    "07.1": "08:10 1,400",
    "08.3": "3 9",
    "08.4": "8",
    "09.3": "6",
    "10.2": "1",
    "11.3": "09:02",
    "13.3": "24",
    "17.5": "3",
}


def numbers_in(text):
    """Amounts and times, but not the digits of a name such as e3 or evt-0009."""
    return set(re.findall(r"(?<![\w:.,-])\d(?:[\d:,.]*\d)?", text))


def stops_of(number):
    return json.loads(pages.LESSONS[number].read_text())["stops"]


class LessonsTest(pages.PageTest):
    def every_stop(self):
        """Goes through all lessons as a student does. It comes to a stop with a question before and after answering."""
        for number in pages.LESSONS:
            self.browser.open(self.lesson(number))
            for index, stop in enumerate(stops_of(number), 1):
                if index > 1:
                    self.go(f"#stop-{index - 1} .next")
                if "predict" in stop:
                    yield f"{number}.{index}", stop, False
                    self.browser.click(f"#stop-{index} label")
                yield f"{number}.{index}", stop, True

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
        lanes = [self.browser.shown(f"#stop-2 .answer figure:nth-of-type({option})") for option in (1, 2, 3)]
        self.assertEqual([re.search(r"[59]0\.00", each)[0] for each in lanes], ["50.00", "50.00", "90.00"])

    def test_the_numbers_of_each_caption_are_drawn_at_its_stop(self):
        missing = {}
        for name, stop, answered in self.every_stop():
            shown = self.browser.shown(".steps")
            self.assertEqual(stop["caption"] in shown, answered, name)
            if answered:
                drawn = self.browser.evaluate(
                    "[...document.querySelectorAll('.steps :is(h3, figure, table, .note)')]"
                    ".filter((part) => part.checkVisibility())"
                    ".map((part) => part.innerText.replace(/^\\d+\\. /, '')).join(' ')"
                )
                if absent := numbers_in(stop["caption"]) - numbers_in(f"{drawn} {NOT_DRAWN.get(name, '')}"):
                    missing[name] = " ".join(sorted(absent))
        self.maxDiff = None
        self.assertEqual(missing, {})

    def test_labels_are_whole_and_can_be_read(self):
        faults = []
        for name, _, _ in self.every_stop():
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), self.size[0], name)
            labels = self.browser.evaluate(LABELS)
            self.assertTrue(labels or self.browser.evaluate("document.querySelector(':target table') !== null"), name)
            faults += [
                f"{name}: {label['text']!r} at {label['size']:.1f} px, cut: {label['cut']}, over: {label['over']}"
                for label in labels
                if label["size"] < 10 or label["cut"] or label["over"]
            ]
        self.assertFalse(faults, "\n".join(faults))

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
