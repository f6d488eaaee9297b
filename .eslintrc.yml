root: true
extends: eslint:recommended
env: { browser: true, es2020: true }
rules:
  max-len: [error, 100]
  semi: error
overrides:
  - files: [tools/html/page/*.js]
    parserOptions: { sourceType: module }
  - files: [tests/bench/workloads/*.js, tools/example/*.js] # For Duktape, through run_js.c.
    env: { browser: false, es2020: false }
    parserOptions: { ecmaVersion: 5 }
    globals: { print: readonly, SCALE: readonly }
