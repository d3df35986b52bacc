import js from '@eslint/js';
import globals from 'globals';

// Patterns start at the top of the repository, where `npm run lint` runs ESLint.
export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-unused-vars': ['error', { caughtErrorsIgnorePattern: '^_$' }] } },
  { files: ['browser/**'], languageOptions: { globals: globals.node } },
  {
    files: ['crates/web/page/**'],
    languageOptions: { ecmaVersion: 5, sourceType: 'script', globals: { ...globals.browser, Uint8Array: 'readonly' } },
    rules: {
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property, message: 'Text must stay text: use fill().' })),
      ],
    },
  },
];
