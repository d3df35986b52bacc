// What this device keeps. None of it is a name or a document's number.

/** @typedef {{gate: string, offers: string[], station?: string}} Place What each scan says of its gate. */
/** @typedef {{place: Place, title: string, starts: string[]}} Setup */

/** @returns {Setup | null} */
export const savedSetup = () => JSON.parse(localStorage.getItem('gate.setup') ?? 'null');

/** Scans that are not sent yet keep the gate that they were made at. @param {Setup} setup */
export async function saveSetup(setup) {
  await lists.clear();
  localStorage.setItem('gate.setup', JSON.stringify(setup));
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @returns {Promise<IDBDatabase>} */
const open = () =>
  new Promise((resolve, reject) => {
    const request = indexedDB.open('gate');
    request.onupgradeneeded = () => ['lists', 'unsent', 'learnt', 'conflicts'].forEach((name) => request.result.createObjectStore(name, { keyPath: 'id' }));
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Things by their `id`. A change is stored when its promise resolves. @param {string} name */
function shelf(name) {
  /** @param {IDBTransactionMode} mode @param {(store: IDBObjectStore) => IDBRequest | void} work @returns {Promise<any>} */
  async function run(mode, work) {
    const transaction = (await (database ??= open())).transaction(name, mode);
    const request = work(transaction.objectStore(name));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request?.result);
      transaction.onabort = () => reject(transaction.error);
    });
  }
  return {
    /** @returns {Promise<any[]>} */
    all: () => run('readonly', (store) => store.getAll()),
    /** @returns {Promise<number>} */
    count: () => run('readonly', (store) => store.count()),
    /** @param {string} id */
    get: (id) => run('readonly', (store) => store.get(id)),
    /** @param {object[]} things */
    put: (things) => run('readwrite', (store) => things.forEach((thing) => store.put(thing))),
    /** @param {{id: string}[]} things */
    remove: (things) => run('readwrite', (store) => things.forEach(({ id }) => store.delete(id))),
    clear: () => run('readwrite', (store) => store.clear()),
  };
}

export const lists = shelf('lists');
/** Offline scans. */
export const unsent = shelf('unsent');
/** What has become of tickets since their list was fetched. */
export const learnt = shelf('learnt');
export const conflicts = shelf('conflicts');

const LIBRARIES = { nacl: 'tweetnacl/nacl-fast.js', jsQR: 'jsqr/jsQR.js' };
const libraryUrl = (/** @type {string} */ file) => new URL(`../../vendor/${file}`, import.meta.url).href;

/** They are no modules, and each sets a global of its name. @param {keyof LIBRARIES} name @returns {Promise<any>} */
export async function library(name) {
  const globals = /** @type {any} */ (window);
  if (!globals[name]) {
    await new Promise((onload, fail) => {
      const onerror = () => fail(new Error(`${name} could not be loaded`));
      document.head.append(Object.assign(document.createElement('script'), { src: libraryUrl(LIBRARIES[name]), onload, onerror }));
    });
  }
  return globals[name];
}

/** Keeps the page's own files for a reload without a connection, and says whether it could. Browsers allow it only over HTTPS. */
export async function keepPage() {
  if (!navigator.serviceWorker) return false;
  const home = new URL('../../', import.meta.url).href;
  const loaded = performance.getEntriesByType('resource').map(({ name }) => name);
  const files = new Set([home, ...loaded.filter((name) => name.startsWith(home)), ...Object.values(LIBRARIES).map(libraryUrl)]);
  await navigator.serviceWorker.register(`${home}gate-worker.js`);
  await (await caches.open('gate')).addAll([...files]);
  await navigator.serviceWorker.ready;
  return true;
}
