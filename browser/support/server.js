// Runs the real server with its demo catalog, or with other arguments.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const binary = process.env.ONSALE ?? fileURLToPath(new URL('../../target/debug/onsale', import.meta.url));

const SHOW = 'currency = "CNY"\ntime_zone = "Asia/Shanghai"\n[[event]]\nid = "show"\nname = "The Show"\nstarts = "2036-01-01T19:00"\n';

/** A time for a catalog. */
export const inMinutes = (minutes) => `"${new Date(Date.now() + minutes * 60_000).toISOString().slice(0, 19)}Z"`;

export const startDemo = () => startServer(['demo', '--listen', '127.0.0.1:0']);

export async function startServer(args) {
  const token = randomUUID();
  const child = spawn(binary, args, {
    env: { ...process.env, ONSALE_ADMIN_TOKEN: token },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const closed = once(child, 'close');
  const said = [];
  const url = await new Promise((resolve, reject) => {
    createInterface({ input: child.stdout }).on('line', (line) => {
      said.push(line);
      const address = line.match(/^listening on (\S+)/);
      if (address) resolve(address[1]);
    });
    closed.then(() => reject(new Error(`${binary} stopped before it was ready: ${log}`)), reject);
  });

  async function call(path, options) {
    const reply = await fetch(url + path, options);
    assert.ok(reply.ok, `${path} answered ${reply.status}`);
    return reply.json();
  }

  const asStaff = (path, body) =>
    call(path, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) });

  return {
    url,
    token,
    /** The lines of its standard output. */
    said,
    advanceClock: (seconds) => asStaff('/v1/test/clock', { advance_seconds: seconds }),
    apply: (catalog, files) => asStaff('/v1/catalog', { catalog, files }),
    /** Applies an event with the id `show` and one class. `keys` and `classKeys` are TOML. */
    sell: (keys, classKeys = 'capacity = 1') =>
      asStaff('/v1/catalog', { catalog: `${SHOW}${keys}\n[[event.class]]\nid = "seat"\nprice = "10.00"\n${classKeys}\n` }),
    call,
    asStaff,
    async heldTickets(offer) {
      const { classes } = await call(`/v1/offers/${offer}`);
      return classes.reduce((sum, { held }) => sum + held, 0);
    },
    async stop() {
      child.kill();
      await closed;
    },
  };
}
