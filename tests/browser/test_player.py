"""The player of an exported page, in real Chromium."""

import re

import pages

MARKUP = "</template><img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
# The first row of times in the visible drawing that has only times, with their places.
AXIS = """Object.values(Object.groupBy(
    [...document.querySelectorAll('#frame text')].filter((text) => text.getBoundingClientRect().width > 0),
    (text) => text.getAttribute('y')))
    .find((row) => row.every((text) => /^\\d\\d:\\d\\d$/.test(text.textContent)))
    .map((text) => `${text.textContent} at ${text.getAttribute('x')}`)"""


class PlayerTest(pages.PageTest):
    def setUp(self):
        super().setUp()
        self.page = self.lesson("02")

    def test_it_steps_scrubs_and_switches_policy(self):
        browser = self.browser
        browser.open(self.page)
        self.assertIn("Nothing has arrived", browser.text("#frame"))
        browser.click("[name=position]", across=0.99)
        self.assertIn("The log ends", browser.text("#frame"))
        browser.click("[name=back]")
        browser.click("[name=back]")
        self.assertIn("both are retracted and replaced by one", browser.text("#frame .caption"))
        self.assertIn("e14 · late", browser.shown("#frame figure"))
        browser.click("[name=policy][value='0']")
        self.assertIn("is dropped", browser.text("#frame .caption"))
        self.assertIn("e14 · dropped", browser.shown("#frame figure"))
        browser.click("[name=policy][value='1']")
        self.assertIn("The record of e14", browser.shown("#frame figure"))

    def test_another_policy_keeps_the_axis_and_changes_the_text(self):
        browser = self.browser
        browser.open(self.lesson("01"))
        browser.click("[name=position]", across=0.8)
        browser.click("#player summary")
        axes = []
        for policy, words in enumerate(["is dropped", "goes to the repair channel", "restate"]):
            browser.click(f"[name=policy][value='{policy}']")
            axes.append(browser.evaluate(AXIS))
            self.assertEqual(browser.shown("#player details").count("Nothing has arrived"), 1)
            self.assertIn(words, browser.shown("#player details"))
            self.assertIn(browser.shown("#frame .caption"), browser.shown("#player details"))
        self.assertGreater(len(axes[0]), 1)
        self.assertEqual(axes, [axes[0]] * 3)

    def test_each_frame_counts_the_events_so_far(self):
        browser = self.browser
        browser.open(self.page)
        browser.click("[name=policy][value='0']")
        dropped = 0
        while not browser.evaluate("document.querySelector('[name=forward]').disabled"):
            browser.click("[name=forward]")
            dropped += "is dropped" in browser.text("#frame .caption")
            self.assertEqual(re.findall(r"(\d+) events? so far", browser.shown("#frame figure")), [str(dropped)])
        self.assertEqual(dropped, 2)

    def test_paper_has_the_last_frame_in_place_of_the_empty_first(self):
        self.browser.open(self.page)
        paper = self.browser.printed().partition("Play the replay")[2]
        self.assertIn("The log ends", paper)
        self.assertIn("What the job sent", paper)

    def test_it_plays_and_pauses(self):
        browser = self.browser
        browser.open(self.page)
        browser.click("[name=play]")
        self.assertEqual(browser.text("[name=play]"), "Pause")
        browser.evaluate(
            "new Promise((shown) => new MutationObserver(shown).observe(document.getElementById('frame'), "
            "{childList: true}))"
        )
        browser.click("[name=play]")
        self.assertEqual(browser.text("[name=play]"), "Play")
        self.assertGreaterEqual(int(browser.evaluate("document.querySelector('[name=position]').value")), 2)

    def test_it_asks_for_nothing_and_breaks_no_policy(self):
        self.browser.open(self.page)
        self.browser.click("[name=forward]")
        requests = [each["request"]["url"] for each in self.browser.heard("Network.requestWillBeSent")]
        self.assertEqual([url for url in requests if not url.startswith("data:")], [self.page.as_uri()])
        self.assertEqual(self.browser.heard("Runtime.exceptionThrown") + self.browser.heard("Log.entryAdded"), [])

    def test_it_reads_without_scripts(self):
        browser = self.browser
        browser.open(self.page, scripts=False)
        browser.click("#stop-1 [href='#stop-3']")
        browser.click("#stop-3 label")
        browser.click("#player summary")
        browser.click(".rest summary")
        shown = browser.shown("body")
        self.assertLess(shown.index("e14 is 31 minutes behind"), shown.index("The promise to consumers"))
        self.assertIn("both are retracted and replaced by one", shown)
        self.assertNotIn("Step ›", shown)  # noqa: RUF001
        self.assertIn("The log ends", browser.text("#frame"))

    def test_text_from_a_log_stays_text(self):
        log = self.folder / "markup.csv"
        log.write_text(f"id,user,event_time\n{MARKUP},{MARKUP},2026-06-02T10:00:00Z\n")
        self.browser.open(self.export("markup", log, "--key", "user"))
        self.browser.click("[name=forward]")
        self.assertIn("</template><img src=x", self.browser.text("#frame .caption"))
        self.assertEqual(self.browser.evaluate("[document.images.length, document.scripts.length]"), [0, 1])
        self.assertNotEqual(self.browser.evaluate("document.title"), "ran")


class PlayerOnAPhoneTest(PlayerTest):
    size = pages.PHONE
