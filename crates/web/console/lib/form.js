// Forms, with each error beside its field.

import { Problem } from './api.js';
import { el, fill } from './dom.js';
import { messageOf, notice, whileBusy } from './ui.js';
import { t } from './words.js';

/** @typedef {import('./dom.js').Content} Content */
/** @typedef {import('./dom.js').Attributes & {hint?: string}} Options Attributes of the control, and a hint below it. */

let lastId = 0;

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
function labelled(label, control, hint) {
  const id = (control.id = `field-${++lastId}`);
  control.setAttribute('aria-describedby', `${id}-notes`);
  const notes = el('div', [hint && el('small', hint), el('small.error')], { id: `${id}-notes` });
  return el('div.field', [el('label', label, { for: id }), control, notes]);
}

/** @param {string} name As the server's problems name it, like `attendees[0].name`. @param {string} label @param {Options} [options] */
export const field = (name, label, { hint, ...attributes } = {}) => labelled(label, el('input', null, { name, autocomplete: 'off', ...attributes }), hint);

/** @param {string} name @param {string} label @param {Options} [options] */
export const textArea = (name, label, { hint, value, ...attributes } = {}) =>
  labelled(label, el('textarea', String(value ?? ''), { name, rows: 4, ...attributes }), hint);

/** @param {string} name @param {string} label @param {(readonly [value: string, label: string] | string[])[]} choices @param {Options} [options] */
export function select(name, label, choices, { hint, value, ...attributes } = {}) {
  const options = choices.map(([choice, text]) => Object.assign(el('option', text, { selected: choice === value }), { value: choice }));
  return labelled(label, el('select', options, { name, ...attributes }), hint);
}

/** @param {string} name @param {string} label @param {Options} [options] */
export function checkbox(name, label, options) {
  const node = field(name, label, { type: 'checkbox', ...options });
  node.classList.add('check');
  return node;
}

/** Fields side by side, where there is room. @param {Content} content */
export const fields = (content) => el('div.fields', content);

/** Throw it from a form's action to blame one field. */
export class FieldError extends Error {
  /** @param {string} field @param {string} message */
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

/** Text as typed, true or false for a checkbox, and a `File` or undefined for a file. @param {HTMLFormElement} node @returns {Record<string, any>} */
export function valuesOf(node) {
  const controls = /** @type {HTMLInputElement[]} */ ([...node.elements]).filter(({ name, type, checked }) => name && (type !== 'radio' || checked));
  const valueOf = (/** @type {HTMLInputElement} */ { type, checked, files, multiple, value }) =>
    type === 'checkbox' ? checked : files ? (multiple ? [...files] : files[0]) : value;
  return Object.fromEntries(controls.map((control) => [control.name, valueOf(control)]));
}

/** @param {Content} content @param {string} verb What its button says. @param {(values: Record<string, any>, node: HTMLFormElement) => unknown} action @param {{look?: string, more?: Content}} [options] `more` stands beside the button. */
export function form(content, verb, action, { look = 'primary', more } = {}) {
  const general = el('div');
  const submit = el(`button.${look}`, verb, { type: 'submit' });
  const node = el('form', [content, general, el('div.actions', [submit, more])]);
  node.addEventListener('submit', (event) => {
    event.preventDefault();
    for (const control of node.querySelectorAll('[aria-invalid]')) control.removeAttribute('aria-invalid');
    for (const place of [general, ...node.querySelectorAll('.field .error')]) fill(place, null);
    whileBusy(submit, () => action(valuesOf(node), node)).catch((error) => blame(node, error) || fill(general, notice(messageOf(error), 'bad')));
  });
  return node;
}

/** Says whether the error names one of the fields. @param {HTMLFormElement} node @param {unknown} error */
function blame(node, error) {
  const name = error instanceof Problem ? error.body.field : error instanceof FieldError && error.field;
  const control = name && (node.elements.namedItem(name) ?? node.elements.namedItem(`${name}.number`));
  const place = control instanceof HTMLElement && control.closest('.field')?.querySelector('.error');
  if (!place) return false;
  const cause = messageOf(error).replace(`${name}: `, '');
  // The server words these in English only.
  fill(place, [error instanceof Problem && error.code === 'invalid_form' && t('', '此项填写有误：'), cause]);
  control.closest('details')?.setAttribute('open', '');
  control.setAttribute('aria-invalid', 'true');
  control.focus();
  return true;
}
