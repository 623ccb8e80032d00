"""A VS Code window, used as a person would: by its palette, chat, status bar, views and notifications."""

import contextlib
import re
from urllib.parse import quote

from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect

from tests.e2e import toolchain
from tests.support.waiting import until

PATIENCE = 180_000  # milliseconds; it only turns a hang into a failure
SCREENSHOTS = toolchain.CACHE / "screenshots"
STOP_BUTTON = ".chat-execute-toolbar .action-label[aria-label^=Cancel]"

# Waking a Local chat waits for a user who is at work, as a test always seems to be.
CONTINUE_AT_ONCE = """setInterval(() => {
  const buttons = [...document.querySelectorAll(".notification-list-item .monaco-button")];
  window.busyUser || buttons.find((button) => button.textContent === "Continue Now")?.click();
}, 200)"""
# The Copilot harness takes a test token only in a mode in which VS Code shows no toasts.
LEAVE_SMOKE_TEST_MODE = """sessionStorage.toasts === "true" && new MutationObserver((_, observer) => {
  const options = document.getElementById("vscode-workbench-web-configuration")?.dataset;
  if (options) {
    options.settings = options.settings.replace('SmokeTestDriver":true', 'SmokeTestDriver":false');
    observer.disconnect();
  }
}).observe(document, { childList: true, subtree: true })"""

# In one step: a reply that came while the centre is open would get no toast.
PRESS_AND_HIDE_THE_CENTRE = """(button) => {
  const hide = document.querySelector(".notifications-center .codicon-notifications-hide");
  button.click();
  hide.click();
}"""


class Window:
    def __init__(self, page, editor):
        self.page = page
        self.toasts = False
        self._editor = editor
        page.add_init_script(CONTINUE_AT_ONCE)
        page.add_init_script(LEAVE_SMOKE_TEST_MODE)
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        self.status = page.locator('.statusbar-item[id="goalward.goalward.status"]')
        self.view = page.locator('[id="workbench.view.extension.goalward"]')
        self.others = self.view.locator(".pane", has=page.locator('[aria-label^="Other Goals"]'))
        self.editor = page.locator(".editor-instance")
        self.quick_input = page.locator(".quick-input-widget")
        self.chat = page.locator(".interactive-session:visible").first

    def allow_toasts(self, allowed):
        """From the next `open` on."""
        self.toasts = allowed
        self.page.evaluate("allowed => { sessionStorage.toasts = allowed }", allowed)

    def open(self, path):
        self.page.goto(f"{self._editor.url}/?{'folder' if path.is_dir() else 'workspace'}={quote(str(path))}")
        self.server_is_up()

    def server_is_up(self):
        expect(self.status).to_be_visible()
        expect(self.status.locator(".codicon-loading, .codicon-warning")).to_have_count(0)

    def reload(self):
        with self.page.expect_navigation():
            self.run("Developer: Reload Window")
        self.server_is_up()

    def run(self, command):
        """The palette is opened anew if need be.

        It does not list a command that comes to apply while it is open, and an editor that opens closes it.
        """

        def picked():
            self.offered(command)
            with contextlib.suppress(TimedOut):
                self._choice(command).wait_for(timeout=10_000)
                self._choice(command).click(timeout=30_000)
                return True
            self.page.keyboard.press("Escape")
            return False

        until(picked, f"{command} in the palette")

    def offered(self, words):
        """The palette's rows for these words."""
        self.page.keyboard.press("F1")
        self.quick_input.locator("input:visible").fill(f">{words}")
        return self.quick_input.locator(".monaco-list-row .label-name")

    def pick(self, label):
        self._choice(label).click()

    def _choice(self, label):
        return self.quick_input.locator(".monaco-list-row").get_by_text(label, exact=True).first

    def fill(self, title, text):
        expect(self.quick_input.locator(".quick-input-title")).to_contain_text(title)
        box = self.quick_input.locator("input:visible")
        box.fill(text)
        return box

    def enter(self, title, text):
        self.fill(title, text).press("Enter")

    def set_goal(self, text):
        self.run("Goal: Set Goal")
        self.enter("Set a goal", text)

    def open_file(self, name):
        self.page.keyboard.press("Control+P")
        self.quick_input.locator("input:visible").fill(name)
        self.pick(name)
        self.has_the_keyboard(self.editor.locator(f'.monaco-editor[data-uri$="/{name}"]'))

    def open_terminal(self):
        self.run("Terminal: Create New Terminal")
        self.click_into(self.page.locator(".terminal-wrapper.active .xterm"))

    def click_into(self, place):
        place.click()
        self.has_the_keyboard(place)

    def has_the_keyboard(self, place):
        """VS Code draws an editor's tab first, and moves the focus when its content has loaded."""
        expect(place.locator(":focus")).to_have_count(1)

    def type_in_chat(self, text, chat=None, key="Enter"):
        box = (chat or self.chat).locator(".interactive-input-editor .monaco-editor")
        box.get_by_role("textbox").focus()  # a notification may lie over it
        self.page.keyboard.insert_text(f"{text} ")  # the space closes the list of slash commands
        expect(box).to_contain_text(text.split()[-1])
        self.page.keyboard.press(key)
        expect(box).not_to_contain_text(text.split()[-1])

    def choose_model(self, name):
        self.chat.locator(".interactive-input-editor .monaco-editor").get_by_role("textbox").focus()
        self.page.keyboard.press("Control+Alt+Period")
        picker = self.page.locator(".action-widget:visible").first
        row, folded = picker.get_by_text(name, exact=True), picker.get_by_text("Other Models")
        expect(row.or_(folded).first).to_be_visible()
        if not row.count():
            folded.click()
        row.first.click()

    def press_chat_stop(self):
        self.chat.locator(STOP_BUTTON).dispatch_event("click")

    def approve_in_chat(self):
        self.reaches("waiting for you")
        self.chat.get_by_role("button", name=re.compile("^Allow")).first.dispatch_event("click")

    def chat_is_idle(self, chat=None):
        expect((chat or self.chat).locator(STOP_BUTTON)).to_have_count(0)

    def reaches(self, state, turn=None):
        """`done` stands for any result."""
        number = {None: r"(no |\d+ )?turn", 0: "no turn"}.get(turn, rf"turn {turn}\b")
        expect(self.status).to_contain_text(
            re.compile(rf"Goal: {state}(, [a-z ]+)? · ([^·]*task[^·]*· )?{number}")
        )

    def lens(self, text):
        return self.page.locator(".codelens-decoration > *", has_text=text)

    def click_lens(self, title):
        self.lens(re.compile(rf"^\W*{title}$")).click()

    def problem(self, text):
        return self.page.locator(".markers-panel .monaco-list-row", has_text=text)

    def row(self, text):
        return self.view.locator(".monaco-list-row", has_text=text)

    def turn(self, number):
        return self.row(re.compile(rf"^\s*Turn {number}"))

    def press(self, button, clicks=1):
        """On the Goal view's toolbar."""
        self._click(self.page.locator(".part.sidebar"), button, clicks)

    def on_row(self, row, button, clicks=1):
        self._click(row, button, clicks)

    def _click(self, within, name, clicks):
        """A button shows only under the pointer, and its row may move away from there."""

        def clicked():
            within.first.hover()
            with contextlib.suppress(TimedOut):
                button.hover(timeout=5000)
                button.click(click_count=clicks, delay=60)
                return True

        button = within.get_by_role("button", name=name, exact=True)
        self.page.wait_for_function("() => !(Date.now() - window.clickedAt < 600)")  # or it is a double click
        until(clicked, f"the button {name}")
        self.page.evaluate("() => { window.clickedAt = Date.now() }")

    def roll_back_to_before(self, number):
        self.on_row(self.turn(number), "Roll Back to Before This Turn")
        self.quick_input.get_by_role("button", name="OK").click()

    def notification(self, text):
        return self.page.locator(".notification-list-item", has_text=text)

    def was_told(self, text):
        if not self.toasts:
            self.run("Notifications: Show Notifications")
        expect(self.notification(text)).to_have_count(1)
        if not self.toasts:
            self.run("Notifications: Hide Notifications")

    def offers(self, text, button):
        """In the notification centre: a toast goes away by itself, and a burst is not all shown."""
        self.run("Notifications: Show Notifications")
        item = self.page.locator(".notifications-center .notification-list-item", has_text=text).first
        found = item.get_by_role("button", name=button, exact=True)
        expect(found).to_be_visible()
        return found

    def answer(self, text, button):
        self.offers(text, button).evaluate(PRESS_AND_HIDE_THE_CENTRE)

    def widen_side_bar(self, pixels):
        box = self.page.locator(".part.sidebar").bounding_box()
        self._drag(box, box["x"] + box["width"] + 2, pixels)

    def widen_chat(self, pixels):
        box = self.page.locator(".part.auxiliarybar").bounding_box()
        self._drag(box, box["x"] - 1, -pixels)

    def _drag(self, box, edge, pixels):
        middle = box["y"] + box["height"] / 2
        self.page.mouse.move(edge, middle)
        self.page.mouse.down()
        self.page.mouse.move(edge + pixels, middle, steps=4)
        self.page.mouse.up()
        self.page.mouse.move(edge - 100, box["y"] + box["height"] - 20)

    def screenshot(self, name):
        self.page.screenshot(path=SCREENSHOTS / f"vscode-{name}.png")
