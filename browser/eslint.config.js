import js from '@eslint/js';
import globals from 'globals';

// Patterns start at the top of the repository, where `npm run lint` runs ESLint.
export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-unused-vars': ['error', { caughtErrorsIgnorePattern: '^_$' }] } },
  { files: ['browser/**'], languageOptions: { globals: globals.node } },
  {
    files: ['crates/web/page/**'],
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
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property, message: 'Text must stay text: use fill().' })),
      ],
    },
  },
];
