// Who is signed in, and which page is open.

/** @typedef {{name: string, role: string, seller: string | null, sellers: string[], totp: boolean, test_mode: boolean}} Member */

/** Filled in before any page but `sign-in` runs. @type {Member} */
export const me = { name: '', role: '', seller: null, sellers: [], totp: false, test_mode: false };

/** Administrators have every role. @param {...string} roles */
export const hasRole = (...roles) => me.role === 'administrator' || roles.includes(me.role);

/** The seller that is chosen in the header, if there is any yet. @returns {string | undefined} */
export const seller = () => me.sellers.find((id) => id === localStorage.getItem('console.seller')) ?? me.sellers[0];

/** @param {string} id */
export function chooseSeller(id) {
  localStorage.setItem('console.seller', id);
}

/** The address of a page: `link('orders', number)`. @param {...string} parts */
export const link = (...parts) => `#/${parts.map(encodeURIComponent).join('/')}`;

/** Opens a page, or draws it again if it is open. @param {...string} parts */
export function go(...parts) {
  if (location.hash === link(...parts)) redraw();
  else location.hash = link(...parts);
}

export function redraw() {
  dispatchEvent(new Event('hashchange'));
}

/** Runs `work` now, and then after each pause, for as long as `node` is on the page and the tab shows. @param {Node} node @param {number} pauseMs @param {() => Promise<unknown>} work @param {(error: unknown) => void} onError */
export async function keepFresh(node, pauseMs, work, onError) {
  do {
    if (!document.hidden) await work().catch(onError);
    await new Promise((done) => setTimeout(done, pauseMs));
  } while (node.isConnected);
}
