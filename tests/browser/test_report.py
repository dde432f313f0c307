"""The HTML report in real Chromium. Every test also fails on a console error or a request."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

from playwright.sync_api import Browser, Page, expect, sync_playwright

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
SHOWN = ".entry:not([hidden])"


class Report(unittest.TestCase):
    browser: ClassVar[Browser]

    @classmethod
    def setUpClass(cls) -> None:
        chromium = shutil.which("chromium")
        assert chromium, "install Chromium, and put it on PATH as `chromium`"
        playwright = cls.enterClassContext(sync_playwright())
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND"
        cls.browser = cls.enterClassContext(playwright.chromium.launch(executable_path=chromium, args=[no_names]))

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.faults: list[str] = []

    def tearDown(self) -> None:
        self.assertEqual(self.faults, [])

    def open(self, source: Path = SAMPLES / "gke-rollback.tar.zst", *, script: bool = True) -> Page:
        path = self.folder / "report.html"
        subprocess.run([os.environ["INQUEST_BIN"], "report", source, "-o", path], check=True, capture_output=True)
        context = self.browser.new_context(java_script_enabled=script, viewport={"width": 1400, "height": 1000})
        page = self.enterContext(context).new_page()
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        page.on("request", lambda sent: self.faults.extend({sent.url} - {path.as_uri()}))
        page.goto(path.as_uri())
        return page

    def test_every_sample_has_a_chart_and_a_timeline(self) -> None:
        for name in ("shop", "incident", "gke-rollback"):
            page = self.open(SAMPLES / f"{name}.tar.zst")
            expect(page.locator("#chart .bar.critical:visible").first).to_be_visible()
            expect(page.locator("#shown")).to_contain_text(f"{page.locator('.entry').count()} entries")

    def test_a_request_would_be_noticed(self) -> None:
        self.open().evaluate("fetch('http://127.0.0.1:9/').catch(() => {})")
        self.assertIn("Content Security Policy", " ".join(self.faults))
        self.faults.clear()

    def test_search_and_filters_narrow_the_timeline_and_dim_the_chart(self) -> None:
        page = self.open()
        everything = page.locator(SHOWN).count()
        page.fill("#search", "rollback refused")
        expect(page.locator(SHOWN).first).to_contain_text("rollback refused")
        self.assertLess(page.locator(SHOWN).count(), 4)
        self.assertGreater(page.locator("#chart .dim").count(), 0)
        page.click("#clear")
        expect(page.locator(SHOWN)).to_have_count(everything)
        page.select_option("#source", "stage")
        self.assertEqual(set(page.locator(f"{SHOWN} .source").all_text_contents()), {"stage"})

    def test_buttons_and_dragging_zoom(self) -> None:
        page = self.open()
        everything, ticks = page.locator(SHOWN).count(), page.locator(".tick").all_text_contents()
        page.click("#zoom-in")
        self.assertNotEqual(page.locator(".tick").all_text_contents(), ticks)
        self.assertLess(page.locator(SHOWN).count(), everything)
        page.click("#zoom-reset")
        expect(page.locator(SHOWN)).to_have_count(everything)

        track = page.locator(".axis .track").bounding_box()
        assert track
        page.mouse.move(track["x"] + track["width"] * 0.2, track["y"] + 4)
        page.mouse.down()
        page.mouse.move(track["x"] + track["width"] * 0.3, track["y"] + 4, steps=3)
        page.mouse.up()
        share = page.eval_on_selector("#chart", "chart => chart.style.getPropertyValue('--span') / chart.dataset.span")
        self.assertAlmostEqual(share, 0.1, delta=0.01)

    def test_a_click_leads_to_the_quoted_evidence(self) -> None:
        page = self.open()
        page.locator(".flag", has_text="refused").locator("b").click()
        expect(page.locator("#inspector .proof")).to_contain_text("audit-logs.json")
        expect(page.locator("#inspector .proof")).to_contain_text("Cluster is running incompatible operation")
        page.click("#locate")
        expect(page.locator(".entry[open] .proof")).to_be_in_viewport()

    def test_the_chart_works_by_keyboard(self) -> None:
        page = self.open()
        page.focus("#zoom-reset")
        page.keyboard.press("Tab")
        first = page.locator("#chart a:focus").get_attribute("href")
        page.keyboard.press("ArrowDown")
        self.assertNotEqual(page.locator("#chart a:focus").get_attribute("href"), first)
        page.keyboard.press("Enter")
        expect(page.locator("#inspector")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator("#inspector")).to_be_hidden()

    def test_it_reads_without_javascript(self) -> None:
        page = self.open(script=False)
        expect(page.locator("#search")).to_be_hidden()
        expect(page.locator("#chart .bar:visible").first).to_be_visible()
        page.locator(".entry summary").first.click()
        expect(page.locator(".entry .proof").first).to_be_visible()

    def test_it_is_dark_on_request_and_light_and_bare_on_paper(self) -> None:
        page = self.open()

        def ink() -> int:
            return int(page.evaluate(r"Number(getComputedStyle(document.body).color.match(/\d+/)[0])"))

        self.assertLess(ink(), 100)
        page.emulate_media(color_scheme="dark")
        self.assertGreater(ink(), 150)
        page.emulate_media(media="print")
        self.assertLess(ink(), 100)
        expect(page.locator("nav")).to_be_hidden()

    def test_cluster_text_stays_text(self) -> None:
        name = "\"'></script><img src=x onerror=alert(1)>"
        metadata = {"name": name, "namespace": "shop", "creationTimestamp": "2026-09-04T12:00:00Z"}
        service = {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"selector": {"app": name}}}
        (self.folder / "dump").mkdir()
        (self.folder / "dump/services.json").write_text(json.dumps(service))
        (self.folder / "dump/pods.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": []}))
        page = self.open(self.folder / "dump")
        expect(page.locator("#timeline")).to_contain_text(name)
        expect(page.locator("img")).to_have_count(0)
