import { readFileSync } from 'node:fs';
import js from '@eslint/js';
import globals from 'globals';

const textStaysText = [
  'error',
  ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property, message: 'Text must stay text: use fill().' })),
];

// The server renames every other name in the page's scripts that begins in lower case.
const kept = readFileSync(new URL('../crates/web/page/globals.txt', import.meta.url), 'utf8').trim().split('\n');

// Patterns start at the top of the repository, where `npm run lint` runs ESLint.
export default [
  { ignores: ['crates/web/console/vendor/**'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-unused-vars': ['error', { caughtErrorsIgnorePattern: '^_$' }] } },
  { files: ['browser/**'], languageOptions: { globals: globals.node } },
  { files: ['crates/web/console/**/*.js'], languageOptions: { globals: globals.browser }, rules: { 'no-restricted-properties': textStaysText } },
  {
    files: ['crates/web/page/**', 'crates/web/offline/**'],
    ignores: ['crates/web/page/checkout/**'],
    rules: {
      'block-scoped-var': 'error',
      'no-restricted-globals': ['error', ...Object.keys(globals.browser).filter((name) => /^[a-z]/.test(name) && !kept.includes(name))],
    },
  },
  {
    files: ['crates/web/page/**', 'crates/web/offline/**'],
    languageOptions: { ecmaVersion: 5, sourceType: 'script', globals: globals.browser },
    rules: {
      // The files share one scope, in which tsc finds what is undefined.
      'no-undef': 'off',
      'no-unused-vars': ['error', { vars: 'local', caughtErrorsIgnorePattern: '^_$' }],
      // The server strips comments and joins the lines, which is safe only with these.
      semi: 'error',
      quotes: ['error', 'single'],
      'line-comment-position': 'error',
      'no-restricted-syntax': ['error', { selector: 'Literal[raw=/\\x2f\\*|.\'.|^\\x2f.* /]', message: 'The server would misread this literal.' }],
      'no-restricted-properties': textStaysText,
    },
  },
];
