// Builds elements. Text only ever becomes text nodes.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Child | readonly any[]} Content */
/** A function listens to the event of that name. @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @template {Element} T @param {T} node @param {Content} content @returns {T} */
export function fill(node, content) {
  const children = /** @type {Child[]} */ ([content].flat(20)).filter((child) => child || child === 0);
  node.replaceChildren(...children.map((child) => (child instanceof Node ? child : String(child))));
  return node;
}

/**
 * @template {string} T
 * @param {T} tag Like `div.card.row`.
 * @param {Content} [content]
 * @param {Attributes} [attributes]
 * @returns {(T extends `${infer Name}.${string}` ? Name : T) extends infer Name extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Name] : HTMLElement}
 */
export function el(tag, content, attributes = {}) {
  const [name, ...classes] = tag.split('.');
  const node = document.createElement(name);
  node.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(key, value);
    else if (value || value === 0 || key === 'alt') node.setAttribute(key, value === true ? '' : String(value));
  }
  return /** @type {any} */ (fill(node, content));
}

/** Adds a page's own style sheet, once. @param {string} name @param {string} moduleUrl Its `import.meta.url`. @returns {Promise<unknown>} */
export function useStyle(name, moduleUrl) {
  const { href } = new URL(name, moduleUrl);
  if ([...document.querySelectorAll('link')].some((link) => link.href === href)) return Promise.resolve();
  return new Promise((done) => document.head.append(el('link', null, { rel: 'stylesheet', href, load: done, error: done })));
}
