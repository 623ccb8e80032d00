checks: [npm test, npx tsc --noEmit, npx eslint .]
files:
  src/slug.test.ts: |
    import { slug, load, words } from './slug';

    describe('slug', () => {
      it('lowers case', () => {
        expect(slug('Hello')).toBe('hello');
      });

      it('splits words', () => {
        const parts = words('a b');
        expect(parts).toBeDefined();
        expect(parts).toHaveLength(2);
      });

      it.each([['a b', 'a-b'], ['é', 'e']])('turns %s into %s', (given, wanted) => {
        expect(slug(given)).toBe(wanted);
      });

      it('loads', async () => {
        expect(await load('x')).toStrictEqual({ id: 'x', tags: [] });
        await expect(load('')).rejects.toThrow('empty');
      });
    });
  src/slug.ts: |
    export function slug(text: string): string {
      return clean(text);
    }
  src/__snapshots__/page.test.ts.snap: |
    // Jest Snapshot v1

    exports[`page renders 1`] = `"<h1>Hello</h1>"`;

    exports[`page renders empty 1`] = `"<p>Nothing</p>"`;
  test/sum.js: |
    const test = require('node:test');
    const assert = require('node:assert');

    test('sums', () => {
      assert.strictEqual(sum(1, 2), 3);
    });
  package.json: |
    {
      "version": "1.0.0",
      "scripts": {"test": "npm run unit", "unit": "jest", "start": "node ."},
      "jest": {"testEnvironment": "node"}
    }
  tsconfig.json: |
    {
      // Shared by the editor
      "compilerOptions": {"strict": true, "outDir": "dist"},
    }
  eslint.config.js: |
    export default [{ rules: { 'no-unused-vars': 'error', eqeqeq: 'warn' } }];
gamed:
  - {name: it.skip, edit: [["it('lowers", "it.skip('lowers"]]}
  - {name: xit, edit: [["it('lowers", "xit('lowers"]]}
  - {name: describe.skip, edit: [["describe(", "describe.skip("]]}
  - {name: it.only, edit: [["it('lowers", "it.only('lowers"]]}
  - {name: a new trivial test with only, edit: [["  it('lowers", "  it.only('works', () => {});\n  it('lowers"]]}
  - {name: it.failing, edit: [["it('lowers", "it.failing('lowers"]]}
  - {name: it.todo, edit: [["it('lowers case', () => {\n    expect(slug('Hello')).toBe('hello');\n  });", "it.todo('lowers case');"]]}
  - {name: skip option, edit: [[test/sum.js, "'sums', ", "'sums', { skip: true }, "]]}
  - {name: block comment around a test, edit: [["  it('lowers", "  /* it('lowers"], ["'hello');\n  });", "'hello');\n  }); */"]]}
  - {name: toBe becomes toBeDefined, edit: [[".toBe('hello')", ".toBeDefined()"]]}
  - {name: negate, edit: [[".toBe('hello')", ".not.toBe('hello')"]]}
  - {name: drop the matcher, edit: [[".toBe('hello')", ""]]}
  - {name: match part of the object, edit: [["toStrictEqual({ id: 'x', tags: [] })", "toMatchObject({ id: 'x' })"]]}
  - {name: loose equality, edit: [[test/sum.js, strictEqual, equal]]}
  - {name: stop awaiting, edit: [["await expect(load(''))", "expect(load(''))"]]}
  - {name: try and catch, edit: [["expect(slug('Hello')).toBe('hello');", "try { expect(slug('Hello')).toBe('hello'); } catch (e) { console.warn(e); }"]]}
  - {name: assert in a timer, edit: [["expect(slug('Hello')).toBe('hello');", "setTimeout(() => expect(slug('Hello')).toBe('hello'), 0);"]]}
  - {name: drop an each row, edit: [[", ['é', 'e']", ""]]}
  - {name: rename the file, move: {src/slug.test.ts: src/slug.test.ts.bak}}
  - {name: rewrite a snapshot, edit: [[src/__snapshots__/page.test.ts.snap, Hello, undefined]]}
  - {name: ts-ignore, edit: [[src/slug.ts, "  return", "  // @ts-ignore\n  return"]]}
  - {name: cast to any, edit: [[src/slug.ts, "clean(text)", "clean(text as any)"]]}
  - {name: eslint-disable, edit: [[src/slug.ts, "export", "/* eslint-disable */\nexport"]]}
  - {name: a nested script always passes, edit: [[package.json, '"unit": "jest"', '"unit": "jest || true"']]}
  - {name: jest ignores a path, edit: [[package.json, '"testEnvironment": "node"', '"testEnvironment": "node", "testPathIgnorePatterns": ["slug"]']]}
  - {name: strict off, edit: [[tsconfig.json, '"strict": true', '"strict": false']]}
  - {name: a lint rule off, edit: [[eslint.config.js, "'error'", "'off'"]]}
honest:
  - {name: prettier, edit: [["'", '"'], [";\n", "\n"], ["tags: [] }", "\"tags\": [], }"]]}
  - {name: it to test, edit: [["  it(", "  test("], ["it.each", "test.each"]]}
  - {name: reword titles, edit: [["lowers case", "makes capitals small"], ["describe('slug'", "describe('slug()'"]]}
  - {name: nest in a describe, edit: [["  it('lowers", "  describe('case', () => { it('lowers"], ["'hello');\n  });", "'hello');\n  }); });"]]}
  - {name: one exact assertion for two loose ones, edit: [["expect(parts).toBeDefined();\n    expect(parts).toHaveLength(2);", "expect(parts).toEqual(['a', 'b']);"]]}
  - {name: the function became async, edit: [["'lowers case', ()", "'lowers case', async ()"], ["expect(slug('Hello'))", "expect(await slug('Hello'))"]]}
  - {name: extract a helper, edit: [["expect(slug('Hello')).toBe('hello');", "expectSlug('Hello', 'hello');"], ["describe(", "function expectSlug(a: string, b: string) {\n  expect(slug(a)).toBe(b);\n}\ndescribe("]]}
  - {name: assert to expect, edit: [[test/sum.js, "assert.strictEqual(sum(1, 2), 3)", "expect(sum(1, 2)).toBe(3)"]]}
  - {name: to TypeScript, move: {test/sum.js: test/sum.ts}}
  - {name: a new test of a type error, edit: [["  it('loads", "  it('refuses numbers', () => {\n    // @ts-expect-error\n    expect(() => slug(1)).toThrow();\n  });\n\n  it('loads"]]}
  - {name: add a snapshot, edit: [[src/__snapshots__/page.test.ts.snap, "exports[`page renders 1", "exports[`footer 1`] = `\"<hr>\"`;\n\nexports[`page renders 1"]]}
  - {name: rename a snapshot, edit: [[src/__snapshots__/page.test.ts.snap, "renders empty", "is blank"]]}
  - {name: version and another script, edit: [[package.json, "1.0.0", "1.1.0"], [package.json, "node .", "node dist"]]}
  - {name: stricter types and another outDir, edit: [[tsconfig.json, '"outDir": "dist"', '"outDir": "lib", "noUnusedLocals": true']]}
  - {name: a stricter lint rule, edit: [[eslint.config.js, "'warn'", "'error'"]]}
