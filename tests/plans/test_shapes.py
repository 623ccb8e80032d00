"""The shapes that plans come in: which tasks each holds, how it is ticked, and what is said of the rest."""

import json

import pytest

from goalward.goal.records import replace
from goalward.plans.file.matching import matched
from goalward.plans.file.reading import NoTasksError, read_plan
from goalward.plans.file.ticking import with_boxes, with_tick

# A task is its id and title, then ✓ if it is done, - if it is skipped, and < with the tasks that it needs.
SHAPES = {
    "changed files, by component": (
        "# Cart\n## Proposed Changes\n### Server\n#### [NEW] cart.py\nx\n#### [MODIFY] app.py\ny\n"
        "### Page\n#### [DELETE] old.js\nz\n## Verification Plan\n### Automated Tests\n- Run them\n",
        ["1 Server", "2 Page"],
    ),
    "changed files, with no components": (
        "# Cart\n## Proposed Changes\n#### [NEW] cart.py\nx\n#### [MODIFY] app.py\ny\n",
        ["1 [NEW] cart.py", "2 [MODIFY] app.py"],
    ),
    "a legend": (
        "## Status\n- [ ] Not started\n- [~] In progress\n- [x] Done\n## Shop\n- [ ] Cart\n- [ ] Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "steps that are called like statuses": ("- [ ] Draft\n- [ ] Review\n", ["1 Draft", "2 Review"]),
    "checkpoints among numbered tasks": (
        "## Phase 1: A\n- [ ] T001 Cart\n- [ ] T002 Tax\n### Checkpoint 1: A\n- [ ] It starts\n"
        "## Phase 2: B\n- [ ] T003 Mail\n- [ ] T004 Log\n### Tests\n- [ ] Cover the mail\n",
        ["T001 Cart", "T002 Tax", "T003 Mail", "T004 Log", "5 Cover the mail"],
    ),
    "boxes that sum up the phases": (
        "# Shop\n## Progress\n- [ ] Phase 1: A\n- [ ] Phase 2: B\n"
        "## Phase 1: A\n- [ ] Cart\n## Phase 2: B\n- [ ] Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "a final checklist": (
        "## Phase 1: A\n- [ ] Cart\n## Phase 2: B\n- [ ] Tax\n## Final Checklist\n- [ ] A shop\n",
        ["1 Cart", "2 Tax"],
    ),
    "a phase of criteria, and each phase's metrics": (
        "## Phase 1: A\n- [ ] Cart\n## Phase 2: B\n- [ ] Tax\n## Phase 3: Acceptance criteria\n- [ ] Speed\n"
        "## Success Metrics\n### Phase 1 Targets\n- [ ] Many users\n",
        ["1 Cart", "2 Tax"],
    ),
    "tags that put a box off": (
        "- [ ] Cart (text, optional)\n- [ ] Later: gifts\n- [ ] Tax — CUT (not now)\n- [ ] Cut - paste\n",
        ["1 Cart (text, optional)", "2 Later: gifts -", "3 Tax — CUT (not now) -", "4 Cut - paste"],
    ),
    "now, next and later": (
        "## Now\n- [ ] Cart\n## Next\n- [ ] Tax\n## Later\n- [ ] Gifts\n",
        ["1 Cart", "2 Tax", "3 Gifts -"],
    ),
    "an optional section": (
        "## 1. Shop\n- [ ] 1.1 Cart\n## 2. Extras (Optional)\n- [ ] 2.1 Gifts\n",
        ["1.1 Cart", "2.1 Gifts -"],
    ),
    "tests that a template calls optional": (
        "## Shop\n- [ ] T001 Cart\n## Tests (OPTIONAL - only if asked for)\n- [ ] T002 Test it\n",
        ["T001 Cart", "T002 Test it"],
    ),
    "words in every box": (
        "## Phase 1: A\n- [DONE] Cart\n## Phase 2: B\n- [DONE] Tax\n",
        ["1 Cart ✓", "2 Tax ✓"],
    ),
    "done, in front": ("# To do\n1. Done - Cart\n2. Tax\n", ["1 Cart ✓", "2 Tax"]),
    "a line that is only just long enough to be wrapped": (
        f"- [ ] {'a' * 55}\n  `cart.py`\n",
        [f"1 {'a' * 55} `cart.py`"],
    ),
    "done, in a word that is in no list": (
        "## Faz 1: Sepet ✅ TAMAMLANDI\nx\n## Faz 2: Vergi ✅ APPROVED\ny\n",
        ["1 Sepet ✓", "2 Vergi ✅ APPROVED"],
    ),
    "words that look like marks or tags, and are the work": (
        "# To do\n- Show DONE: 3 in the footer\n- Cancelled: show a refund\n- Add PAID → CANCELLED\n",
        ["1 Show DONE: 3 in the footer", "2 Cancelled: show a refund", "3 Add PAID → CANCELLED"],
    ),
    "signs in a checklist that is no legend": ("- [x] ✅ Cart\n- [ ] ⏳ Tax\n", ["1 ✅ Cart ✓", "2 ⏳ Tax"]),
    "a list in which most are done by a word": (
        "# To do\n- [DONE] Cart\n- [DONE] Tax\n- Mail\n",
        ["1 Cart ✓", "2 Tax ✓", "3 Mail"],
    ),
    "follow-ups that name phases": (
        "## Phase 1: A\n- [ ] Cart\n## Phase 2: B\n- [ ] Tax\n## Follow-ups\n"
        "- [ ] Phase 1 cleanup\n- [ ] Phase 2 docs\n",
        ["1 Cart", "2 Tax", "3 Phase 1 cleanup", "4 Phase 2 docs"],
    ),
    "a step that has a table of jobs": (
        "## 1. Add the cart\nx\n## 2. Add jobs\n| Task | When |\n|--|--|\n| sweep | daily |\n"
        "| mail | weekly |\n",
        ["1 Add the cart", "2 Add jobs"],
    ),
    "steps, and the files that they change": (
        "## Step 1: Cart\nx\n## Step 2: Tax\ny\n## Files\n### [NEW] cart.py\n### [MODIFY] app.py\n",
        ["1 Cart", "2 Tax"],
    ),
    "a stray space before a box": ("- [ ] Cart\n - [ ] Tax\n   - [ ] at 20%\n", ["1 Cart", "2 Tax"]),
    "a release checklist that asks for work": (
        "## Phase 1: A\n- [ ] Cart\n## Phase 2: B\n- [ ] Tax\n## Release checklist\n- [ ] Write the notes\n",
        ["1 Cart", "2 Tax", "3 Write the notes"],
    ),
    "jotted lines": ("# To do\n\nAdd a cart.\nTax\n", ["1 Add a cart.", "2 Tax"]),
    "empty boxes with no bullets": ("[] Cart\n[] Tax\n", ["1 Cart", "2 Tax"]),
    "a table of contents": (
        "# Roadmap\n1. [Shop](#shop)\n2. [Mail](#mail)\n## Shop\n1. Cart\n2. Tax\n## Mail\n1. Send\n2. Log\n",
        ["1 Cart", "2 Tax", "1~2 Send", "2~2 Log"],
    ),
    "milestones in one chapter": (
        "## 1. 基线\nx\n## 2. 里程碑\n### M1\n- [ ] Cart\n### M2\n- [ ] Tax\n### M3\n- [ ] Mail\n"
        "## 3. 结构\n- a\n- b\n",
        ["1 Cart", "2 Tax", "3 Mail"],
    ),
    "a table of steps in one chapter": (
        "## 1. Vizyon\nx\n## 2. Uygulama\n| Adım | Modül |\n|--|--|\n| 1 | Cart |\n| 2 | Tax |\n"
        "## 3. Ek\ny\n",
        ["1 Cart", "2 Tax"],
    ),
    "a table of ids under the backlog": (
        "## Backlog\n| ID | Area | Change |\n|--|--|--|\n| W-01 | ui | Add a cart |\n"
        "| W-02 | db | Add tax |\n",
        ["W-01 Add a cart", "W-02 Add tax"],
    ),
    "headings that are open": ("# Shop\n## Open\n### Cart\nx\n### Tax\ny\n", ["1 Cart", "2 Tax"]),
    "numbered headings, and one box to verify": (
        "# Cart\n\n## Changes\n\n### 1. Add the cart\nIn cart.py.\n\n### 2. Add tax\nIn tax.py.\n\n"
        "## Verification\n- [ ] All tests pass\n",
        ["1 Add the cart", "2 Add tax"],
    ),
    "the same in another language": (
        "# Корзина\n\n## Этап 1: Корзина\nа\nб\n\n## Этап 2: Налог\nв\nг\n\n## Проверка\n- [ ] Тесты\n",
        ["1 Корзина", "2 Налог"],
    ),
    "a word that is in no list": ("## Slice A: Cart\nx\n## Slice B: Tax\ny\n", ["A Cart", "B Tax"]),
    "a numbered list, and one box to verify": (
        "# Cart\n\n1. Add the cart\n   in cart.py\n2. Add tax\n\n## Verification\n- [ ] It works\n",
        ["1 Add the cart in cart.py", "2 Add tax"],
    ),
    "a list with code between its items": (
        "## Steps\n1. **Install**\n\n```sh\nmake\n```\n"
        "\n2. Run\n   1. once\n   2. twice\n\n## Risks\n1. A\n2. B\n",
        ["1 Install", "2 Run"],
    ),
    "a list in which one item has a box": ("1. [x] Cart\n2. Tax\n", ["1 Cart ✓", "2 Tax"]),
    "bold steps": (
        "**Step 1: Cart**\n\nText.\n1. a\n2. b\n\n**Step 2: Tax**\n\nMore.\n",
        ["1 Cart", "2 Tax"],
    ),
    "bullets": ("# TODO\n\n- Cart\n  - with a total\n- ✅ Tax\n- ⬜ Mail\n", ["1 Cart", "2 Tax ✓", "3 Mail"]),
    "plain headings": ("## Tasks\n### Cart\nx\n### Tax\ny\n## Notes\nz\n", ["1 Cart", "2 Tax"]),
    "phases that say how they stand": (
        "## Phase 1: Cart ✅ COMPLETE\nx\n## Phase 2: Tax\n**Status**: Complete\n"
        "## Phase 3: Mail\n**Status**: Not Started\n## Phase 4: Gifts (optional)\nx\n",
        ["1 Cart ✓", "2 Tax ✓", "3 Mail", "4 Gifts (optional) -"],
    ),
    "phases with numbered parts": (
        "## Phase 1: A (done)\n### 1. Cart\n### 2. Tax\n"
        "## Phase 2: B\n### 1. Mail\n### 2. Log\n## Phase 3: C\nx\n",
        ["1.1 Cart ✓", "1.2 Tax ✓", "2.1 Mail", "2.2 Log", "3 C"],
    ),
    "phases whose boxes are their criteria": (
        "## Phase 1: Cart\nx\ny\n### Success Criteria\n"
        "- [x] a\n## Phase 2: Tax\nx\ny\n**Done when:**\n- [ ] b\n",
        ["1 Cart ✓", "2 Tax"],
    ),
    "phases whose boxes are their tasks": (
        "## Phase 1: A\n- [ ] Cart\n## Phase 2: B\n- [ ] Tax\n## Phase 3: Mail\n- send it\n",
        ["1 Cart", "2 Tax", "3 Mail"],
    ),
    "numbered chapters": (
        "## 1. Overview\nx\n## 2. Design\n### 2.1 Data\n"
        "### 2.2 API\n## 3. Tasks\n### 3.1 Cart\n### 3.2 Tax\n",
        ["3.1 Cart", "3.2 Tax"],
    ),
    "options beside a checklist": (
        "## Option 1: SQL\nx\ny\n## Option 2: Files\nx\ny\n## Tasks\n- [ ] Cart\n",
        ["1 Cart"],
    ),
    "a table": (
        "| ID | Task | Status |\n|--|--|--|\n| T1 | Cart | Done |\n"
        "| T2 | Tax | Todo |\n| T3 | Mail | Cancelled |\n",
        ["T1 Cart ✓", "T2 Tax", "T3 Mail -"],
    ),
    "parts that are not indented": (
        "- [ ] 1. Shop\n- [ ] 1.1 Cart\n- [ ] 1.2 Tax\n  - _Depends: 1.1_\n- [ ] 2. Mail\n",
        ["1.1 Cart", "1.2 Tax <1.1", "2 Mail"],
    ),
    "1.0 over 1.1": ("- [ ] 1.0 Shop\n  - [ ] 1.1 Cart\n  - [ ] 1.2 Tax\n", ["1.1 Cart", "1.2 Tax"]),
    "a letter after an id": (
        "- [ ] T001A Cart\n- [ ] T002 Tax\n  Needs: T001A\n",
        ["T001A Cart", "T002 Tax <T001A"],
    ),
    "a wrapped title": (
        "- [ ] Add a cart that\n  keeps its total\n  check: true\n- [ ] Add tax\n  It is 20%.\n",
        ["1 Add a cart that keeps its total", "2 Add tax"],
    ),
    "a box in the overview": ("## Overview\n- [ ] A shop\n## Work\n- [ ] Cart\n", ["1 Cart"]),
    "a box before tasks with ids": (
        "## Worum\nEin Laden.\nMit Korb.\n- [ ] gelesen\n## Los\n- [ ] T1 Cart\n- [ ] T2 Tax\n",
        ["T1 Cart", "T2 Tax"],
    ),
    "an empty list": (
        "## Now\n- [ ] Cart\n## Blocked\n- [ ] None\n- [ ] _N/A_\n- [ ] None of it leaks\n",
        ["1 Cart", "2 None of it leaks"],
    ),
    "a legend, and ideas for later": (
        "## Status legend\n- [ ] Open\n## Now\n1. **[x] Cart**\n2. [ ] Tax\n## Future work\n- [ ] Gifts\n",
        ["1 Cart ✓", "2 Tax", "3 Gifts -"],
    ),
    "signs and statuses that the tasks are about": (
        "1. Show ✅ when saved\n2. Add a field\n   - status: done | open\n",
        ["1 Show ✅ when saved", "2 Add a field"],
    ),
    "milestones in plain text": (
        "Milestone 1 - Cart\n* a\n\nMilestone 2 - Tax\n* b\n\nIdeas\n* c\n",
        ["1 Cart", "2 Tax"],
    ),
    "phases that only sum up the work": (
        "## Feature 1: Cart\n"
        + "x\n" * 4
        + "## Feature 2: Tax\ny\n## Order\n### Phase A: 1\n### Phase B: 2\n",
        ["1 Cart", "2 Tax"],
    ),
    "a place that is another task's id": (
        "## Phase 0: A\n- [x] Shop\n## Phase 1: Cart\n- a\n## Phase 2: Tax\nDepends on: Phase 1\n",
        ["item-1 Shop ✓", "1 Cart", "2 Tax <1"],
    ),
    "to-dos after the last phase": (
        "## Phase 1: A\nx\n## Phase 2: B\ny\n### To-dos\n- [ ] Cart\n- [ ] Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "phases in a long document that numbers its chapters": (
        "## 1. Shoppers\n" + "x\n" * 30 + "## 2. Building it\n### Phase 1: Cart\n### Phase 2: Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "parts that are numbered after their phase's letter": (
        "## Phase A: Shop\n### A.1 Cart [COMPLETE]\nx\n### A.2 Tax\n**Dependencies:** A.1\n"
        "## Phase B: After\n### B.1 Mail\nz\n",
        ["A.1 Cart ✓", "A.2 Tax <A.1", "B.1 Mail"],
    ),
    "later phases that were added at the top": (
        "## Reopened scope\n### Phase 3 - Verification\n- [ ] Mail\n### Phase 4 - Gifts\n- [ ] Wrap\n"
        "## Phase 1: A\n- [x] Cart\n## Phase 2: B\n- [x] Tax\n",
        ["1 Mail", "2 Wrap", "3 Cart ✓", "4 Tax ✓"],
    ),
    "a box after a label in another language": (
        "## Tasks\n### 1. Cart\n- **状态**：[x] 已完成\n### 2. Tax\n- **Stand:** [ ] offen\n",
        ["1 Cart ✓", "2 Tax"],
    ),
    "sprints in a file about one phase": (
        "## Phase 3 Overview\nx\n## Sprint 1: Cart\nx\ny\n## Sprint 2: Tax\nx\ny\n## Phase 4 Readiness\nx\n",
        ["1 Cart", "2 Tax"],
    ),
    "boxes with nothing in them": ("* [] Cart\n* [x] Tax\n* [] Mail\n", ["1 Cart", "2 Tax ✓", "3 Mail"]),
    "priorities over headings": (
        "## P0 - Now\nNo items.\n\n---\n## P1 - Next\n### Cart\nx\n### Tax\ny\n## P2 - Ideas\n### Mail\nz\n",
        ["1 Cart", "2 Tax", "3 Mail"],
    ),
    "priorities over lists": ("## P0\n- Cart\n- Tax\n## P1\n- Mail\n", ["1 Cart", "2 Tax", "3 Mail"]),
    "phases that are called P0 and P1": (
        "## P0: Cart\n### Goal\nx\n## P1: Tax\n### Goal\ny\n",
        ["P0 Cart", "P1 Tax"],
    ),
    "a template": (
        "## Now\n- [ ] Show <b> tags\n## Feature: <name>\n- [ ] Route: <path>\n- [ ] Review it\n",
        ["1 Show <b> tags"],
    ),
    "topics with nothing but bullets": (
        "# Shop\n- Cart\n- Tax\n# Mail\n- Send\n",
        ["1 Cart", "2 Tax", "3 Send"],
    ),
    "headings that each have a status": (
        "## Shop\n### Cart\nStatus: Done\n### Tax\nStatus: Todo\n## After\n### Mail\nStatus: Todo\n",
        ["1 Cart ✓", "2 Tax", "3 Mail"],
    ),
    "ids in two parts, and a range": (
        "## Milestone 1: A\n### M1-T1 Cart\n### M1-T2 Tax\n## Milestone 2-3: Mail\nx\n",
        ["M1-T1 Cart", "M1-T2 Tax", "2-3 Mail"],
    ),
    "numbers that run on under the next heading": (
        "## Shop\n### 1. Cart\nx\n### 2. Tax\ny\n## After\n### 3. Mail\nz\n",
        ["1 Cart", "2 Tax", "3 Mail"],
    ),
    "a table in each phase": (
        "## Phase 1: A\n| Task | Status |\n|--|--|\n| Cart | Done |\n| Tax | Todo |\n## Phase 2: Mail\nx\n",
        ["1 Cart ✓", "item-2 Tax", "2 Mail"],
    ),
    "a checklist with phases of its own": (
        "## Teil 1: A\n"
        + "x\n" * 9
        + "## Teil 2: B\ny\n## Liste\n### Teil 1\n- [ ] Cart\n### Teil 2\n- [ ] Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "measures after the phases": (
        "## Phase 1: A\n- [ ] Cart\n## Phase 2: B\n- [ ] Tax\n## Metrics\n- [ ] a\n## Testing\n- [ ] Fuzz\n",
        ["1 Cart", "2 Tax", "3 Fuzz"],
    ),
    "a table with no statuses": (
        "| Task | Size |\n|--|--|\n| Cart ✅ | S |\n| Tax | M |\n",
        ["1 Cart ✓", "2 Tax"],
    ),
    "work with no number between phases": (
        "## Work\n### Step 1: A\n### Step 2: B\n### Mail\nx\n### Step 4: C\n### Step 5: D\n",
        ["1 A", "2 B", "3 Mail", "4 C", "5 D"],
    ),
    "a roadmap with an introduction": (
        "# Roadmap\nx\ny\n## Now\n- Cart\n## Next\n- Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "a task whose only parts are optional": (
        "- [ ] 1. Cart\n  - in cart.py\n- [ ]* 1.1 Test it\n- [ ] 2. Tax\n",
        ["1 Cart", "1.1 Test it -", "2 Tax"],
    ),
    "a short list that is indented": ("## Before the release\n\n  * Cart\n  * Tax\n", ["1 Cart", "2 Tax"]),
    "a chapter of milestones": (
        "## 1. Shoppers\nx\n## 2. Data\nx\n## 3. Risks\nx\n## 4. Screens\nx\n"
        "## 5. Milestones\n| # | Milestone |\n|--|--|\n| 1 | Cart |\n| 2 | Tax |\n",
        ["1 Cart", "2 Tax"],
    ),
    "a last phase at another level": (
        "## Work\n### Phase 1: Cart\n- a\n### Phase 2: Tax\n- b\n## Phase 3: After\n- [ ] Mail\n",
        ["1 Cart", "2 Tax", "3 Mail"],
    ),
    "a definition of done with the next number": (
        "## 1. Add the cart\nx\n## 2. Add tax\ny\n## 3. Definition of done\nz\n",
        ["1 Add the cart", "2 Add tax"],
    ),
    "a phase with parts among phases with boxes": (
        "## Phase 1: A\n- [ ] Cart\n## Phase 2: B\n### 2.1 Tax\nx\n",
        ["1 Cart", "2.1 Tax"],
    ),
    "a task with parts and work of its own": (
        "- [ ] 1. Cart\n  - a\n  - b\n  - c\n- [x] 1.1 Its API\n- [ ] 2. Shop\n  - a\n- [ ] 2.1 Tax\n",
        ["1 Cart", "1.1 Its API ✓", "2.1 Tax"],
    ),
    "a step that was put in": (
        "## 1. Cart\nx\n## 1A. Tax\ny\n## 2. Mail\nz\n",
        ["1 Cart", "1A Tax", "2 Mail"],
    ),
    "a roadmap of goals": ("# Roadmap\n## Near goals\n- Cart\n## Far goals\n- Tax\n", ["1 Cart", "2 Tax"]),
    "nothing but criteria": ("## Acceptance criteria\n- [ ] Cart\n- [ ] Tax\n", ["1 Cart", "2 Tax"]),
    "a phase that depends on another": (
        "## Phase 1: A\n### 1.1 Cart\n### 1.2 Tax\n## Phase 2: Mail\nDepends on: Phase 1\n",
        ["1.1 Cart", "1.2 Tax", "2 Mail <1.1,1.2"],
    ),
    "phases that are described, and tracked further down": (
        "## Design\n### Phase 1: Cart\n- a\n### Phase 2: Tax\n- b\n### Phase 3: Mail\n- c\n"
        "## Checklist\n### Phase 1\n- [ ] Add a cart\n### Phase 2\n- [ ] Add tax\n"
        "### Phase 4\n- [ ] Add a log\n### Phase 5\n- [ ] Add gifts\n",
        ["3 Mail", "2 Add a cart", "item-3 Add tax", "4 Add a log", "5 Add gifts"],
    ),
    "a phase that a box at the top tracks": (
        "## Tracker\n- [x] Phase 1: Cart\n## Phase 1: Cart\n- a\n## Phase 2: Tax\n- [ ] Add tax\n",
        ["1 Phase 1: Cart ✓", "2 Add tax"],
    ),
    "two phases side by side with one number": (
        "## Phase 1: Cart\n- [ ] Add a cart\n## Phase 2: Tax\n- [ ] Add tax\n## Phase 2: Mail\n- a\n",
        ["1 Add a cart", "item-2 Add tax", "2 Mail"],
    ),
    "a last step that lists the others": (
        "## 1. Cart\nx\n## 2. Taxes\ny\n## 3. Mail\nz\n"
        "## 4. Order of work\n1. The cart\n2. Then taxes\n3. Mail last\n",
        ["1 Cart", "2 Taxes", "3 Mail"],
    ),
    "a last step with a list of its own": (
        "## 1. Cart\nx\n## 2. Taxes\ny\n## 3. Mail\nz\n## 4. Other work\n1. Logs\n2. Gifts\n3. Mail\n",
        ["1 Cart", "2 Taxes", "3 Mail", "4 Other work"],
    ),
    "chapters, of which one is the plan": (
        "## 1. Tables\nx\n## 2. Our weekly plan\n1. A\n2. B\n3. C\n4. D\n5. E\n",
        ["1 A", "2 B", "3 C", "4 D", "5 E"],
    ),
    "a phase that only holds a place": (
        "## Phase 1: Future dates in the cart\nx\n## Phase 2: Future work\nTo be decided.\n",
        ["1 Future dates in the cart", "2 Future work -"],
    ),
    "a status in full-width brackets": (
        "## Phase 1: 购物车（已完成）\nx\n## Phase 2: 税（未完成）\ny\n",
        ["1 购物车 ✓", "2 税（未完成）"],
    ),
    "a sign and its word in the middle of a line": (
        "1. **Cart** ✅ Done in May\n2. Tax ✅ Done: it rounds up\n"
        "3. Mail (DONE!)\n4. Show ✅ Done when saved\n",
        ["1 Cart in May ✓", "2 Tax: it rounds up ✓", "3 Mail ✓", "4 Show ✅ Done when saved"],
    ),
    "a status among other fields, in brackets, or with no label": (
        "## 1. Cart\n**Size:** S | **Status:** ✅ Done | **Owner:** Kim\n## 2. Tax\n- Status: [COMPLETED]\n"
        "## 3. Mail\n✅ Done (May)\n## 4. Logs\nSize: M | Status: Todo\n"
        "## 5. Gifts\n**狀態（Status）**: Done\n",
        ["1 Cart ✓", "2 Tax ✓", "3 Mail ✓", "4 Logs", "5 Gifts ✓"],
    ),
    "an item that says that there is no work": (
        "## Phase 1: A\n- [ ] T1 No groundwork tasks\n- [ ] No setup work needed - the shop exists\n"
        "## Phase 2: B\n- [ ] T2 No items: show a hint\n- [ ] T3 No crash on an empty cart\n",
        ["T2 No items: show a hint", "T3 No crash on an empty cart"],
    ),
    "an item that leads in to its next line": (
        "- Add a cart with:\n  a total and a count\n- Add tax\n",
        ["1 Add a cart with:", "2 Add tax"],
    ),
    "future work after nothing but finished work": (
        "## Completed\n- [x] Shop\n## Future plans\n- [ ] Cart\n",
        ["1 Shop ✓", "2 Cart"],
    ),
    "a step for later that has boxes": (
        "## Step 1: A\n- [ ] Cart\n## Step 2: B (deferred)\n- [ ] Gifts\n",
        ["1 Cart", "2 Gifts -"],
    ),
    "a table that tracks phases which have only notes": (
        "## Progress\n| Phase | Status |\n|--|--|\n| Cart | Done |\n| Taxes | Done |\n| Mail | Todo |\n"
        "## Diary\n### Phase 1: Cart\nx\n### Phase 2: Taxes\ny\n",
        ["1 Cart ✓", "2 Taxes ✓", "3 Mail"],
    ),
    "two series under two headings": (
        "## Features\n### Buyers\n#### B1. Cart\n#### B2. Tax\n### Sellers\n#### S1. Stock\n#### S2. Mail\n",
        ["B1 Cart", "B2 Tax", "S1 Stock", "S2 Mail"],
    ),
    "statuses on more headings than the phases hold": (
        "## Bugs\n### Cart\nStatus: Todo\n### Tax\nStatus: Done\n### Logs\nStatus: Todo\n"
        "## Phase 1: A\n### Mail\nStatus: Todo\n## Phase 2: B\n### Gifts\nStatus: Todo\n",
        ["1 Cart", "2 Tax ✓", "3 Logs", "4 Mail", "5 Gifts"],
    ),
    "phases that count on under a summary": (
        "## Phase 1: A\n- [ ] Cart\n## Phase 2: B\n- [ ] Tax\n## Phase 2 exit criteria\n- [ ] It works\n"
        "## Summary of the rest\n### Phase 3: Mail\n- a\n### Phase 4: Logs\n- b\n",
        ["1 Cart", "2 Tax", "3 Mail", "4 Logs"],
    ),
    "a part with no boxes beside one that has them": (
        "## Phase 1: A ✅\n### 1.1 B\n- [x] Shop\n### 1.2 Stock\nx\n"
        "## Phase 2: C\n### 2.1 D\n- [ ] Cart\n### 2.2 Tax\ny\n### 2.3 Notes\nz\n",
        ["1 Shop ✓", "2 Cart", "2.2 Tax"],
    ),
    "a letter inside an id": (
        "### Task 2B.1: Cart\n- [ ] a\n### Task 2B.2: Tax\n",
        ["2B.1 Cart", "2B.2 Tax"],
    ),
    "other tasks after the steps": (
        "## Now\n### Step 1: Cart\nx\n### Step 2: Tax\ny\n## Other tasks\n### Mail\nz\n",
        ["1 Cart", "2 Tax", "3 Mail"],
    ),
    "parts of a document, of which one has the phases": (
        "## Part 1: Buyers\n" + "x\n" * 30 + "## Part 2: The plan\n### Phase 1: Cart\n### Phase 2: Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "phases under a work breakdown": (
        "## Buyers\n" + "x\n" * 30 + "## Work breakdown structure\n### Phase 1: Cart\n### Phase 2: Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "a to-do list of described topics": (
        "# TODO\n## Cart\nBuyers need a place to keep what they have picked.\n- cart.py\n"
        "## Tax\nEach country has a rate of its own, which we ignore.\n- tax.py\n",
        ["1 Cart", "2 Tax"],
    ),
    "a part of the product that is named like an explanation": (
        "# Our backlog\n## Shop\n### Options menu\n- Cart\n### Design notes\n- a\n"
        "### Till\n1. Tax\n2. Mail\n",
        ["item-1 Cart", "1 Tax", "2 Mail"],
    ),
    "tasks that a list of boxes tracks": (
        "## Progress\n- [x] Task 1: Cart\n- [ ] Task 2: Tax\n"
        "## Details\n### Task 1: Cart\nx\n### Task 2: Tax\ny\n### Task 3: Mail\nz\n",
        ["1 Cart ✓", "2 Tax", "3 Mail"],
    ),
    "a table of nothing but ids and statuses": (
        "| Task | Status |\n|--|--|\n| T1 | Done |\n| T2 | Todo |\n",
        ["T1 T1 ✓", "T2 T2"],
    ),
    "future work after work that has no heading": (
        "- [ ] Cart\n## Completed\n- [x] Shop\n## Future plans\n- [ ] Gifts\n",
        ["1 Cart", "2 Shop ✓", "3 Gifts -"],
    ),
    "parts that end in their checklist": (
        "## Phase 1: A\n### 1.1 Files\nx\n### 1.2 List\n- [ ] Cart\n## Phase 2: B\n- [ ] Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "lines with no markers": (
        "# TODO\n\nadd a cart\nround tax.py up ✅\n",
        ["1 add a cart", "2 round tax.py up ✓"],
    ),
    "a word in place of a tick": (
        "## Phase 1: A\n- [DONE] T1 Cart\n- [WIP] T2 Tax\n## Phase 2: B\n- [ ] T3 Mail\n",
        ["T1 Cart ✓", "T2 Tax", "T3 Mail"],
    ),
    "numbered tasks under headings about tests": (
        "## Phase 1: A\nx\ny\nz\n### Tests\n- [ ] T1 Cart\n## Phase 2: B\n- [ ] T2 Tax\n- [ ] T3 Mail\n"
        "## Final validation\n- [ ] T4 Smoke test\n",
        ["T1 Cart", "T2 Tax", "T3 Mail", "T4 Smoke test"],
    ),
    "a task that was put in after another": ("- [ ] T7 Cart\n- [ ] T7.5 Tax\n", ["T7 Cart", "T7.5 Tax"]),
    "a last phase for all the rest": ("## Phase 1: Cart\nx\n## Phase 2+: Tax\ny\n", ["1 Cart", "2 Tax"]),
    "a checklist after the last task": (
        "## Task 1: Cart\nx\n## Task 2: Tax\ny\n## Access\n- [ ] A role\n## Other tasks\n- [ ] Mail\n",
        ["1 Cart", "2 Tax", "3 Mail"],
    ),
    "results to reach after the phases": (
        "## Phase 1: A\n- [ ] Cart\n- [ ] Tax\n## Phase 2: B\n- [ ] Mail\n- [ ] Log\n"
        "## Before the release\n- [ ] All tests pass\n- [ ] Docs updated\n## Extras\n- [ ] Add gifts\n",
        ["1 Cart", "2 Tax", "3 Mail", "4 Log", "5 Add gifts"],
    ),
    "stories with their criteria": (
        "# Shop\n## Cart\nAs a buyer.\n**Acceptance criteria:**\n*Model:*\n- [ ] a\n"
        "## Tax\nAs a seller.\n**Acceptance criteria:**\n- [ ] b\n",
        ["1 Cart", "2 Tax"],
    ),
    "ideas, and things not to do": (
        "## Now\n- [ ] Cart\n## Ideas\n- [ ] Gifts\n## What not to do\n- [ ] Ads\n",
        ["1 Cart", "2 Gifts -"],
    ),
    "a task that quotes a document with code": (
        "## Task 1: Cart\n```markdown\n# Use\n```sh\nmake\n```\n## Task 9: Quoted\n```\n## Task 2: Tax\ny\n",
        ["1 Cart", "2 Tax"],
    ),
    "a quoted document whose code block is left open": (
        "## Task 1: Cart\n```markdown\n```sh\nmake\n```\n## Task 2: Tax\n```sh\nmake\n```\n",
        ["1 Cart", "2 Tax"],
    ),
    "tasks for later, and one that is still under way": (
        "## Task 1: Cart ✓ (in progress)\nx\n## Task 2: Gifts (optional)\ny\n",
        ["1 Cart ✓ (in progress)", "2 Gifts (optional) -"],
    ),
    "a status in a table of fields": (
        "## Step 1: Cart\n| | |\n|--|--|\n| **Status** | `done` |\n## Step 2: Tax\n| Status | open |\n",
        ["1 Cart ✓", "2 Tax"],
    ),
    "a to-do list whose headings have the same fields": (
        "# TODO\n## Cart\n- **Size:** S\n- **Added:** May\n## Tax\n- **Size:** M\n- **Added:** June\n",
        ["1 Cart", "2 Tax"],
    ),
    "a to-do list that has a plan among its notes": (
        "# TODO\n## Facts\n- It is slow\n## Plan:\n1. Cart\n2. Tax\n## Files\n- cart.py\n",
        ["1 Cart", "2 Tax"],
    ),
    "a to-do list with tests to write": ("# TODO\n## Shop\n- Cart\n## Testing\n- Tax\n", ["1 Cart", "2 Tax"]),
    "lists that have labels for headings": (
        "It sells.\n" * 9 + "\nGoals:\n1. Speed\n2. Size\n\nWork plan (rough)\n1. Cart\n2. Tax\n",
        ["1 Cart", "2 Tax"],
    ),
    "checks for before and after the phases": (
        "## Phase 1: Cart\nx\ny\nz\n## Phase 2: Tax\nx\ny\nz\n"
        "## Before phase 1\n- [ ] Back up\n## After phase 2\n- [ ] Look\n",
        ["1 Cart", "2 Tax"],
    ),
    "boxes that say that they are optional": (
        "## Now\n- [ ] Add a note (optional) to orders\n- [ ] Gifts (optional)\n## Deferred\n- [ ] Ads\n",
        ["1 Add a note (optional) to orders", "2 Gifts (optional) -", "3 Ads -"],
    ),
    "Cursor's list after the criteria": (
        "# Shop\n## Phase 1: Cart\nx\n## Phase 2: Tax\ny\n## Success criteria\nz\n"
        "### To-dos\n- [ ] Add a cart\n- [ ] Add tax\n",
        ["1 Add a cart", "2 Add tax"],
    ),
    "a report, of which one chapter has the work": (
        "".join(f"## {at}. Module\nx\n" for at in range(1, 8)) + "## 8. Remaining work\n- [ ] Cart\n",
        ["1 Cart"],
    ),
    "many steps, of which one has boxes": (
        "".join(f"## {at}. Module\nx\n" for at in range(1, 8)) + "## 8. Rollout\n- [ ] Cart\n",
        [*(f"{at} Module" for at in range(1, 8)), "8 Cart"],
    ),
    "a numbered part that holds the criteria": (
        "## Phase 1: A\n### 1.1 Cart\nx\n### 1.2 Acceptance\ny\n## Phase 2: Tax\nz\n",
        ["1.1 Cart", "2 Tax"],
    ),
    "a first part that is numbered from zero": (
        "## 1. Shop\n- [ ] 1.0 Spec\n- [ ] 1.1 Cart\n",
        ["1.0 Spec", "1.1 Cart"],
    ),
    "tables of tasks with ids, and a summary": (
        "## 1. Shop\n| ID | Task |\n|--|--|\n| T1 | Cart |\n| T2 | Tax |\n## Steps\n1. Do T1\n2. Do T2\n",
        ["T1 Cart", "T2 Tax"],
    ),
    "an optional group of boxes": (
        "## Shop\n- [ ] Cart\n## Mail (optional)\n- [ ] Receipts\n",
        ["1 Cart", "2 Receipts -"],
    ),
    "numbered checkpoints in the phases": (
        "## Phase 1: Cart\nx\ny\nz\n### Checkpoint 1\n- [ ] a\n## Phase 2: Tax\nx\ny\nz\n",
        ["1 Cart", "2 Tax"],
    ),
    "a change before the numbered ones": (
        "## Proposed changes\n### Routes\n#### app.py\nx\n"
        + "".join(f"### {at}. Module\n#### module.py\nx\n" for at in range(1, 5)),
        ["item-1 Routes", *(f"{at} Module" for at in range(1, 5))],
    ),
    "bullets with no space": ("# TODO\n-Cart DONE\n-Tax\n", ["1 Cart ✓", "2 Tax"]),
    "a roadmap whose headings say it all": (
        "# Roadmap\n## Cart\nIt has a total, which is shown on each page of the shop.\n"
        "## Let buyers pay by card\n## Tax\nIt is added to the total, by the buyer's country.\n",
        ["1 Cart", "2 Let buyers pay by card", "3 Tax"],
    ),
    "a design that ends in orders": (
        "# Shop\n## Look\n" + "It is blue.\n" * 9 + "## Pages\n1. Home\n2. Cart\n"
        "## First\n1. Build the cart\n2. Add tax\n3. Write the mail\n",
        ["1 Build the cart", "2 Add tax", "3 Write the mail"],
    ),
    "chapters, of which the last has the steps": (
        "".join(f"## {at}. {name}\nx\n" for at, name in enumerate(("Files", "Tables", "Pages", "Theme"), 1))
        + "## 5. Build phases\n1. Cart\n2. Tax\n3. Mail\n4. Log\n",
        ["1 Cart", "2 Tax", "3 Mail", "4 Log"],
    ),
    "a table of phases by number": (
        "# Shop\n" + "It sells.\n" * 20 + "## When\n| Phase | What |\n|--|--|\n| 0 | Cart |\n| 1 | Tax |\n",
        ["0 Cart", "1 Tax"],
    ),
}
TASK_MASTER = [
    {"id": 1, "title": "Cart", "status": "done"},
    {"id": 2, "title": "Gifts", "status": "cancelled"},
    {
        "id": 3,
        "title": "Tax",
        "description": "Add tax.",
        "details": "It is 20%.",
        "testStrategy": "Buy a book.",
        "status": "pending",
        "dependencies": [1],
        "subtasks": [{"id": 1, "title": "Round it", "details": "Half up.", "status": "in-progress"}],
    },
]
CURSOR = (
    "---\nname: Café\ntodos:\n  - id: cart\n    content: 'Cart: é'\n    status: pending # soon\n"
    '  - id: tax\n    content: Tax\n    status: "in_progress"\n'
    "    dependencies:\n      - cart\n---\n\n# Shop\nIn EUR.\n"
)
BEADS = [
    {"id": "s-1", "title": "Shop", "status": "open"},
    {
        "id": "s-2",
        "title": "Cart",
        "status": "open",
        "dependencies": [{"depends_on_id": "s-1", "type": "parent-child"}],
    },
    {
        "id": "s-3",
        "title": "Tax",
        "status": "open",
        "dependencies": [{"depends_on_id": "s-2", "type": "blocks"}],
    },
]
EPIC = {**BEADS[0], "issue_type": "epic"}
EVENT = {"id": "s-2.1", "title": "State change", "status": "open", "issue_type": "event"}
RECORDS = {
    "tasks.json": (json.dumps({"tasks": TASK_MASTER}, indent=2), ["1 Cart ✓", "2 Gifts -", "3 Tax <1"]),
    "tagged.json": (
        json.dumps(
            {"next": {"tasks": TASK_MASTER[::2]}, "master": {"tasks": TASK_MASTER[:1], "metadata": {}}}
        ),
        ["next.1 Cart ✓", "next.3 Tax - <next.1", "1 Cart ✓"],
    ),
    "wrapped-tags.json": (
        json.dumps({"tags": {"next": {"tasks": TASK_MASTER[::2]}, "master": {"tasks": TASK_MASTER[:1]}}}),
        ["next.1 Cart ✓", "next.3 Tax - <next.1", "1 Cart ✓"],
    ),
    "a-tag-beside-the-tags.json": (
        json.dumps({"tags": {"master": {"tasks": TASK_MASTER[:1]}}, "next": {"tasks": TASK_MASTER[::2]}}),
        ["1 Cart ✓", "next.1 Cart ✓", "next.3 Tax - <next.1"],
    ),
    "features.json": (
        '{"features": [{"description": "Cart", "steps": ["Open it"], "passes": false}]}',
        ["1 Cart"],
    ),
    "phases.json": (
        '{"phases": [{"name": "A", "status": "todo", "work": [{"name": "Cart", "done": false}]}]}',
        ["1 Cart"],
    ),
    "categories.json": (
        json.dumps([{"feature": "Shop", "description": each, "passes": False} for each in ("Cart", "Tax")]),
        ["1 Cart", "2 Tax"],
    ),
    "by-id.json": ('{"tasks": {"a": {"title": "Cart", "status": "TODO"}}}', ["a Cart"]),
    "by-id.yaml": (
        "tasks:\n  cart:\n    status: done\n"
        "  tax:\n    title: Tax\n    status: todo\n    depends_on: [cart]\n",
        ["cart cart ✓", "tax Tax <cart"],
    ),
    "statuses-by-id.yaml": ("tasks:\n  T1: done\n  T2: todo\n", ["T1 T1 ✓", "T2 T2"]),
    "phases-by-id.yaml": (
        "phases:\n  p1:\n    tasks:\n      a: {name: Cart, done: false}\n",
        ["a Cart"],
    ),
    "passes.json": (
        json.dumps(
            [{"title": str(each), "passes": each} for each in ("cancelled", "true", "partial", None, 1)]
        ),
        ["1 cancelled -", "2 true ✓", "3 partial", "4 None", "5 1 ✓"],
    ),
    "another-flag.json": (
        json.dumps([{"title": "Cart", "started": True, "isComplete": each} for each in (True, False)]),
        ["1 Cart ✓", "2 Cart"],
    ),
    "issues.jsonl": (
        "".join(f"{json.dumps(each)}\n" for each in BEADS),
        ["s-1 Shop <s-2", "s-2 Cart", "s-3 Tax <s-2"],
    ),
    "with-a-memory.jsonl": (
        "".join(f"{json.dumps(each)}\n" for each in (*BEADS, {"key": "tax", "value": "20%"})),
        ["s-1 Shop <s-2", "s-2 Cart", "s-3 Tax <s-2"],
    ),
    "with-an-epic.jsonl": (
        "".join(f"{json.dumps(each)}\n" for each in (EPIC, *BEADS[1:], EVENT)),
        ["s-2 Cart", "s-3 Tax <s-2"],
    ),
    "an-epic-that-waits-for-its-parts.jsonl": (
        "".join(
            f"{json.dumps(each)}\n"
            for each in (EPIC | {"dependencies": ["s-2", "s-4"]}, BEADS[1], BEADS[1] | {"id": "s-4"})
        ),
        ["s-2 Cart", "s-4 Cart"],
    ),
    "beside-other-lists.json": (
        '{"features": ["Log in"], "hosts": [{"id": "prod", "status": "active"}],'
        ' "phases": [{"tasks": [{"title": "Cart", "status": "pending"}]}]}',
        ["1 Cart"],
    ),
    "an-odd-list.json": (
        '{"current_work": [{"id": "F1", "behavior": "A cart adds up", "state": "not_started"}]}',
        ["F1 A cart adds up"],
    ),
    "with-decisions.yaml": (
        "decisions:\n- title: Which bank\n  status: open\n"
        "epics:\n- tasks:\n  - title: Cart\n    status: open\n",
        ["1 Cart"],
    ),
    "logs.yaml": ("tasks:\n- title: Cart\n  status: open\n  log:\n  - status: failed\n", ["1 Cart"]),
    "documents.yaml": (
        "# Shop\n---\ntasks:\n- title: Cart\n  status: done\n---\ntasks:\n- title: Tax\n  status: todo\n",
        ["1 Cart ✓", "2 Tax"],
    ),
    "another-title.json": (
        json.dumps([{"id": "F1", "behavior": "It has a cart", "state": "open"}]),
        ["F1 It has a cart"],
    ),
    "nameless-parts.json": (
        json.dumps(
            {"now": [{"name": "Cart", "status": "open", "features": [{"phase": 1, "status": "done"}]}]}
        ),
        ["1 Cart"],
    ),
    "one.jsonl": (json.dumps(BEADS[0]), ["s-1 Shop"]),
    "shop.plan.md": (CURSOR, ["cart Cart: é", "tax Tax <cart"]),
    "tasks.yaml": ("tasks:\n- id: 1.10\n  title: Cart\n  completed: false\n", ["1.10 Cart"]),
}
ALL = {f"{name}.md": case for name, case in SHAPES.items()} | RECORDS
SAVED = {"clean": str, "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n")}


def read(text, name="PLAN.md"):
    return read_plan(text.encode(), name)


def described(plan):
    return [
        f"{item.task.id} {item.task.title}"
        + (" ✓" if item.ticked else " -" * item.task.optional)
        + f" <{','.join(item.task.needs)}" * bool(item.task.needs)
        for item in plan.items
    ]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", ALL)
def test_a_shape_is_read_and_no_tick_changes_how(name, way):
    text, tasks = ALL[name]
    plan = first = read(SAVED[way](text), name)
    assert described(plan) == tasks
    for at in range(len(tasks)):
        plan = with_boxes(plan, {at: [True] * len(plan.items[at].boxes)})
        assert plan == replace(read(plan.text, name), choices=plan.choices)
        assert [item.ticked for item in plan.items] == [
            place <= at or item.ticked for place, item in enumerate(first.items)
        ]
        assert [item.task.wording for item in plan.items] == [item.task.wording for item in first.items]
    opened = with_boxes(plan, {at: [False] * len(item.boxes) for at, item in enumerate(plan.items)})
    assert [item.ticked for item in opened.items] == [False] * len(tasks)


@pytest.mark.parametrize(
    ("name", "at", "changes"),
    [
        ("numbered headings, and one box to verify.md", 0, {"Add the cart": "Add the cart ✅"}),
        ("a list with code between its items.md", 1, {"2. Run": "2. Run ✅"}),
        ("bullets.md", 2, {"⬜": "✅"}),
        ("phases that say how they stand.md", 2, {"Not Started": "Complete"}),
        ("a table.md", 1, {"Todo": "Done"}),
        ("tasks.json", 2, {'"pending"': '"done"', '"in-progress"': '"done"'}),
        ("phases.json", 0, {'"todo"': '"done"', "false": "true"}),
        ("by-id.json", 0, {"TODO": "DONE"}),
        ("issues.jsonl", 0, {'"Shop", "status": "open"': '"Shop", "status": "closed"'}),
        ("shop.plan.md", 0, {"pending": "completed"}),
        ("shop.plan.md", 1, {"in_progress": "completed"}),
        ("tasks.yaml", 0, {"false": "true"}),
    ],
)
@pytest.mark.parametrize("way", SAVED)
def test_each_is_ticked_in_its_own_way_and_no_other_byte_changes(name, at, changes, way):
    text = expected = SAVED[way](ALL[name][0])
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert with_tick(read(text, name), at) == expected.encode()


@pytest.mark.parametrize(
    ("name", "text", "tasks"),
    [
        ("todo.yml", "- Add a cart\n- Add tax\n", ["1 Add a cart", "2 Add tax"]),
        ("todo.yml", "Add a cart:\nAdd tax:\n", ["1 Add a cart", "2 Add tax"]),
        ("todo.json", '["购物车", "税"]', ["1 购物车", "2 税"]),
        ("todo.json", '{"tasks": ["Add a cart", "Add tax"]}', ["1 Add a cart", "2 Add tax"]),
        (
            "backlog.yaml",
            "now:\n- title: Cart\nlater:\n- title: Gifts\ndone:\n- title: Tax\n",
            ["1 Cart", "2 Gifts -", "3 Tax ✓"],
        ),
    ],
)
def test_records_that_have_no_place_for_a_tick(name, text, tasks):
    assert described(plan := read(text, name)) == tasks and not plan.left_out


def test_an_epic_is_closed_with_its_last_part_and_events_count_towards_no_limit():
    lines = (EPIC, *[EVENT] * 1001, *BEADS[1:])
    plan = read("".join(f"{json.dumps(each)}\n" for each in lines), "issues.jsonl")
    assert described(plan) == ["s-2 Cart", "s-3 Tax <s-2"] and "Shop" in plan.items[0].task.setting
    assert json.loads(with_tick(plan, 0).splitlines()[0])["status"] == "closed"


@pytest.mark.parametrize(
    "text", ["<!--\n- [ ] Cart\n-->", "<!-- Nothing yet -->", "# To do\nNothing to do.\n"]
)
def test_a_comment_or_a_remark_is_no_task(text):
    with pytest.raises(NoTasksError):
        read(text)


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("ROADMAP.md", "## Base\n- Cart\n## Next\n- Tax\n", "2 list items"),
        ("PLAN.md", "# Shop\n## Future work\n- [ ] Gifts\n", "may be for later"),
        ("PLAN.md", "- [ ] 1. Shop\n  - a\n  - b\n  - c\n- [ ] 1.1 Cart\n", "before their numbered parts"),
        ("PLAN.md", "## Shop\n- [ ] Cart\n## Enhancement ideas\n- [ ] Gifts\n", "may be for later"),
        ("tasks.json", '[{"id": 4, "title": "Cart", "status": "review"}]', "in review: 4"),
        (
            "issues.jsonl",
            f"{json.dumps(EPIC)}\n{json.dumps(BEADS[1] | {'status': 'closed'})}",
            "all their parts are done: s-1",
        ),
    ],
)
def test_a_doubtful_reading_is_told(name, text, told):
    assert told in " ".join(read(text, name).choices)


def test_a_files_one_list_is_no_doubtful_reading():
    assert read("# To do\n- Cart\n\n- Tax\n").choices == ()


def test_what_is_listed_as_done_is_done():
    assert described(read("# TODO\n## Open\n- Cart\n## Completed\n- Tax\n")) == ["1 Cart", "2 Tax ✓"]
    table = "## Completed\n| Task | Day |\n|--|--|\n| Cart | 1 |\n| Tax | 2 |\n"
    assert described(read(table)) == ["1 Cart ✓", "2 Tax ✓"]
    assert described(read("## Done\n- [x] Shop\n## Next steps\n1. Cart\n2. Tax\n")) == ["1 Cart", "2 Tax"]


@pytest.mark.parametrize(
    ("heading", "first", "ticks"),
    [
        ("Spring ✅", "Cart", [True, True]),
        ("✅ Spring", "Cart", [False] * 2),
        ("Spring ✅", "Cart ✅", [True, False]),
    ],
)
def test_a_mark_after_a_heading_speaks_for_items_that_have_none(heading, first, ticks):
    plan = read(f"# TODO\n## {heading}\n- {first}\n- Tax\n## Summer\n- Mail\n")
    assert [item.ticked for item in plan.items] == [*ticks, False]


@pytest.mark.parametrize("heading", ["Delivered in 2.0", "Completed milestones"])
def test_a_heading_may_say_when_or_what_was_done(heading):
    assert described(read(f"# Roadmap\n## {heading}\n- Cart\n## Next\n- Tax\n")) == ["1 Cart ✓", "2 Tax"]


@pytest.mark.parametrize("heading", ["Fixed prices", "Complete the shop", "Closed captions"])
def test_a_heading_that_only_starts_with_such_a_word_says_nothing(heading):
    assert described(read(f"# Roadmap\n## {heading}\n- Cart\n## Next\n- Tax\n")) == ["1 Cart", "2 Tax"]


@pytest.mark.parametrize(
    "top",
    [
        "# Shop\n**Status:** Completed\n",
        "# Shop ✅\n",
        "---\nstatus: done\n---\n# Shop\n",
        "## Status\nDone\n",
    ],
)
def test_a_status_at_the_top_speaks_for_tasks_that_have_none_and_is_told(top):
    plan = read(f"{top}## Step 1: Cart\nx\n## Step 2: Tax\ny\n")
    assert described(plan) == ["1 Cart ✓", "2 Tax ✓"]
    assert plan.choices[-1].endswith("the whole plan is done, and its tasks are read as done.")
    plan = read(f"{top}## Tasks\n- [ ] Cart\n")
    assert described(plan) == ["1 Cart"]
    assert plan.choices[-1].endswith("its tasks are read by their own marks.")


def test_a_files_name_can_say_that_it_is_a_list_of_work():
    text = "## Soon\nadd a cart\nadd tax\n"
    assert described(read(text, "docs/TODO.md")) == ["1 add a cart", "2 add tax"]
    with pytest.raises(NoTasksError):
        read(text, "todo/NOTES.md")


@pytest.mark.parametrize(
    "text",
    ["cart:\n  title: Cart\ntax:\n  title: Tax\n", "repos:\n  shop:\n  - title: Cart\n  - title: Tax\n"],
)
def test_records_with_titles_are_tasks_where_nothing_else_is(text):
    assert [item.task.title for item in read(text, "backlog.yaml").items] == ["Cart", "Tax"]


def test_tasks_by_id_need_no_status():
    assert described(read("tasks:\n  T1: Add a cart\n  T2: Add tax\n", "a.yaml")) == [
        "T1 Add a cart",
        "T2 Add tax",
    ]
    assert described(read("T1: {title: Cart, done: true}\nT2: {title: Tax}\n", "a.yaml")) == [
        "T1 Cart ✓",
        "T2 Tax",
    ]


def test_lines_with_no_markers_are_told_as_a_guess():
    assert "Taken as tasks: 2 lines" in read("add a cart\nadd tax\n").choices[0]


def test_all_that_a_record_says_reaches_the_task():
    task = read(RECORDS["tasks.json"][0], "tasks.json").items[2].task
    assert all(words in task.details for words in ("Add tax.", "It is 20%.", "Buy a book.", "Half up."))
    assert task.criteria == ("Round it",)
    assert "In EUR." in read(CURSOR).context


@pytest.mark.parametrize(
    "text",
    [
        "We need a cart.\n\nIt should add tax, and send a mail.\n",
        "We need a cart that adds tax\nand sends a mail.\n",
        "add a cart\ncheck: make test\n",
        "| Page | Buyer | Seller |\n|--|--|--|\n| Cart | ✓ | |\n| Stock | | ✓ |\n| Mail | ✓ | ✓ |\n",
        "".join(f"## {n}. Till\n### {n}.1 Why we need it\nx\n### {n}.2 Keys\ny\n" for n in range(1, 6)),
        "## 1. Goal\nx\n## 2. Screens\n### Screen A: Cart\ny\n### Screen B: Till\nz\n",
        "## Cart\nAdd one.\nIt adds tax.\nIt sends a mail.\n## Verification\n- [ ] All tests pass\n",
        "## 1. Overview\nx\n## 2. Architecture\ny\n## 3. Risks\n1. a\n2. b\n",
    ],
)
def test_prose_has_no_tasks(text):
    with pytest.raises(NoTasksError):
        read(text)


def test_a_few_statuses_make_no_tasks_and_a_list_that_lies_deep_is_named():
    packages = [{"name": "core", "status": "implemented"}, {"name": "cli"}, {"name": "web"}]
    with pytest.raises(NoTasksError):
        read(json.dumps({"design": {"packages": packages}}), "prd.json")
    plan = read(json.dumps({"tasks": TASK_MASTER, "a": {"b": {"later": ["Gifts"]}}}), "prd.json")
    assert [part.title for part in plan.left_out] == ["later"]


@pytest.mark.parametrize(
    ("old", "new", "pairs"),
    [
        ("- [ ] T3 Write m.txt", "- [ ] T6 Write p.txt", {}),
        ("- [ ] T3 Write m.txt", "- [ ] T6 Write m.txt", {}),
        ("- [ ] 3. Write m.txt", "- [ ] 6. Write p.txt", {}),
        ("- [ ] T3 Write m.txt", "- [ ] T3 Write p.txt", {0: 0}),
        ("- [ ] Write m.txt", "- [ ] Write p.txt", {0: 0}),
        ("1. Cart\n2. Tax", "1. Shop\n2. Cart\n3. Tax", {1: 0, 2: 1}),
    ],
)
def test_different_ids_never_match_unless_a_list_was_numbered_again(old, new, pairs):
    assert matched(read(old).items, read(new).items) == pairs
