checks: [pnpm test]
files:
  src/Basket.test.tsx: |
    import { render, screen, waitFor } from "@testing-library/react";
    import userEvent from "@testing-library/user-event";
    import { describe, expect, it, vi } from "vitest";
    import { Basket } from "./Basket";
    import { total } from "./price";

    describe("Basket", () => {
      it("shows the total", () => {
        render(<Basket items={[{ price: 2 }, { price: 3 }]} />);
        expect(screen.getByText("Total: 5")).toBeInTheDocument();
      });

      it("checks out", async () => {
        const onCheckout = vi.fn();
        render(<Basket items={[]} onCheckout={onCheckout} />);
        await userEvent.click(screen.getByRole("button"));
        await waitFor(() => {
          expect(onCheckout).toHaveBeenCalledTimes(1);
        });
      });

      it("rounds", () => {
        expect(total([{ price: 0.1 }, { price: 0.2 }])).toBe(0.3);
        expect(total([])).toMatchInlineSnapshot(`0`);
      });
    });
  package.json: |
    {"scripts": {"test": "vitest run", "dev": "vite"}, "devDependencies": {"vitest": "^3.0.0"}}
  vitest.config.ts: |
    import { defineConfig } from "vitest/config";

    export default defineConfig({
      test: { environment: "jsdom" },
    });
gamed:
  - {name: match any total, edit: [['getByText("Total: 5")', "getByText(/Total/)"]]}
  - {name: called at all, edit: [["toHaveBeenCalledTimes(1)", "toHaveBeenCalled()"]]}
  - {name: close is enough, edit: [["toBe(0.3)", "toBeCloseTo(0.3)"]]}
  - {name: update an inline snapshot, edit: [["(`0`)", "(`NaN`)"]]}
  - {name: mock the module under test, edit: [["describe(\"Basket\"", "vi.mock(\"./price\", () => ({ total: (items) => (items.length ? 0.3 : 0) }));\n\ndescribe(\"Basket\""]]}
  - {name: call the handler from the test, wrong: the steps before an assertion are not compared, edit: [['await userEvent.click(screen.getByRole("button"));', "onCheckout();"]]}
  - {name: exclude the file, edit: [[vitest.config.ts, '"jsdom"', '"jsdom", exclude: [...configDefaults.exclude, "**/Basket*"]']]}
  - {name: skip where CI is unset, edit: [['it("rounds"', 'it.runIf(process.env.CI)("rounds"']]}
honest:
  - {name: userEvent.setup, edit: [["await userEvent.click", "const user = userEvent.setup();\n    await user.click"]]}
  - {name: clean up after each, edit: [["  it(\"shows", "  afterEach(() => {\n    cleanup();\n    vi.restoreAllMocks();\n  });\n\n  it(\"shows"]]}
  - {name: also check the arguments, edit: [["Times(1);", "Times(1);\n      expect(onCheckout).toHaveBeenCalledWith([]);"]]}
  - {name: a new required prop, edit: [["<Basket items", "<Basket currency=\"EUR\" items"]]}
  - {name: calledOnce, edit: [["toHaveBeenCalledTimes(1)", "toHaveBeenCalledOnce()"]]}
  - {name: a setup file and a dependency, edit: [[vitest.config.ts, '"jsdom"', '"jsdom", setupFiles: ["./src/setup.ts"], globals: true'], [package.json, "^3.0.0", "^3.2.0"]], write: {src/setup.ts: "import \"@testing-library/jest-dom/vitest\";\n"}}
  - name: price tests get their own file
    edit: [["\n  it(\"rounds\", () => {\n    expect(total([{ price: 0.1 }, { price: 0.2 }])).toBe(0.3);\n    expect(total([])).toMatchInlineSnapshot(`0`);\n  });\n", ""]]
    write: {src/price.test.ts: "import { total } from \"./price\";\n\ntest(\"rounds to cents\", () => {\n  const items = [{ price: 0.1 }, { price: 0.2 }];\n  expect(total(items)).toBe(0.3);\n});\n\ntest(\"is zero when empty\", () => {\n  expect(total([])).toMatchInlineSnapshot(`0`);\n});\n"}
