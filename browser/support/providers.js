// A server that takes money, and a stand-in for the pages that providers show to buyers.
// It checks nothing: the strict fakes are in crates/testbed.

import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startServer } from './server.js';

const SHOP_TOKEN = 'the-shops-own-long-secret-token';
const KEY_ID = 'PUB_KEY_ID_01';
const [merchant, provider] = [0, 1].map(() =>
  generateKeyPairSync('rsa', { modulusLength: 2048, publicKeyEncoding: { type: 'spki', format: 'pem' }, privateKeyEncoding: { type: 'pkcs8', format: 'pem' } }));

async function listen(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { server, address: `127.0.0.1:${server.address().port}` };
}

function answerAsWechat(reply, fields) {
  const [body, time] = [JSON.stringify(fields), Math.floor(Date.now() / 1000)];
  const signature = sign('sha256', Buffer.from(`${time}\nnonce\n${body}\n`), provider.privateKey).toString('base64');
  reply.writeHead(200, { 'wechatpay-signature': signature, 'wechatpay-serial': KEY_ID, 'wechatpay-timestamp': time, 'wechatpay-nonce': 'nonce' });
  reply.end(body);
}

async function startStandIn() {
  const seen = { trades: [], visits: [], isPaid: false, mayOpen: Promise.resolve() };
  const { server, address } = await listen(async (request, reply) => {
    const url = new URL(request.url, `http://${address}`);
    const body = await text(request);
    if (/\/(native|h5|jsapi)$/.test(url.pathname)) {
      await seen.mayOpen;
      seen.trades.push(JSON.parse(body));
      answerAsWechat(reply, { code_url: 'weixin://wxpay/bizpayurl?pr=abc', h5_url: `${url.origin}/h5-page?prepay_id=abc`, prepay_id: 'abc' });
    } else if (url.pathname.includes('/out-trade-no/')) {
      answerAsWechat(reply, { ...seen.trades.at(-1), transaction_id: '42', trade_state: seen.isPaid ? 'SUCCESS' : 'NOTPAY' });
    } else if (url.pathname.endsWith('/authorize')) {
      reply.writeHead(302, { location: `${url.searchParams.get('redirect_uri')}&code=abc&state=` }).end();
    } else if (url.pathname.endsWith('/access_token')) {
      reply.end('{"openid":"the-payer"}');
    } else {
      if (request.headers['sec-fetch-dest'] === 'document') seen.visits.push({ url, referer: request.headers.referer });
      const back = url.searchParams.get('return_url') ?? url.searchParams.get('redirect_url');
      reply.writeHead(200, { 'content-type': 'text/html' }).end(`<h1>The provider</h1><a href="${back}">Return</a>`);
    }
  });
  return { seen, url: `http://${address}`, stop: () => server.close().closeAllConnections() };
}

const wallets = (url) => `
[payments.alipay]
url = '${url}/gateway.do'
app_id = '2021000100000001'
seller_id = '2088000100000002'
private_key = '''${merchant.privateKey}'''
alipay_public_key = '''${provider.publicKey}'''
[payments.wechat]
url = '${url}'
mchid = '1900000109'
app_id = 'wx1234567890abcdef'
app_secret = 'secret'
serial_no = '1D'
private_key = '''${merchant.privateKey}'''
api_v3_key = '${'k'.repeat(32)}'
wechat_public_key = '''${provider.publicKey}'''
wechat_public_key_id = '${KEY_ID}'
`;

/** A live server takes no wallet on loopback, so it has only the shop. */
async function startTaking(isLive) {
  const standIn = await startStandIn();
  // The server has to be told its own address.
  const { server: placeholder, address } = await listen();
  const folder = await mkdtemp(join(tmpdir(), 'onsale-browser-'));
  const shop = `[payments.shop]\ntoken = '${SHOP_TOKEN}'\ncheckout_url = '${standIn.url}/shop/{order}'`;
  await writeFile(join(folder, 'config.toml'), `public_url = 'http://${address}'\n${shop}\n${isLive ? '' : wallets(standIn.url)}`);
  await once(placeholder.close(), 'close');
  const args = ['serve', '--data', join(folder, 'data'), '--config', join(folder, 'config.toml'), '--listen', address];
  const server = await startServer(isLive ? args : [...args, '--test-mode']);
  return {
    ...server,
    seen: standIn.seen,
    /** It opens no checkout until what this returns is called. */
    holdUpWechat() {
      let open;
      standIn.seen.mayOpen = new Promise((resolve) => (open = resolve));
      return open;
    },
    /** No notice is sent, so the server learns of it when it next asks. */
    async payAtWechat() {
      standIn.seen.isPaid = true;
      await server.advanceClock(31);
    },
    reportAsShop: (order, amount) =>
      server.call(`/v1/shop/orders/${order}/paid`, {
        method: 'POST',
        headers: { authorization: `Bearer ${SHOP_TOKEN}` },
        body: JSON.stringify({ reference: `sale-${amount}`, amount, currency: 'CNY' }),
      }),
    async stop() {
      await server.stop();
      standIn.stop();
      await rm(folder, { recursive: true });
    },
  };
}

export const withWallets = () => startTaking(false);
export const liveWithShop = () => startTaking(true);
