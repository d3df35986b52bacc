// Reads QR codes with the device's camera.

import { t } from '../../lib/words.js';
import { library } from './device.js';

const PAUSE_MS = 120;
/** A code counts again only after it has been out of sight for this long. */
const AWAY_MS = 2500;
const LONGEST_SIDE = 800;

/** The browser's own reader if it has one. @returns {Promise<(video: HTMLVideoElement) => Promise<string | undefined>>} */
async function reader() {
  const { BarcodeDetector } = /** @type {any} */ (window);
  if ((await BarcodeDetector?.getSupportedFormats())?.includes('qr_code')) {
    const detector = new BarcodeDetector({ formats: ['qr_code'] });
    return async (video) => (await detector.detect(video))[0]?.rawValue;
  }
  const [decode, canvas] = [await library('jsQR'), document.createElement('canvas')];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d', { willReadFrequently: true }));
  return async (video) => {
    const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
    [canvas.width, canvas.height] = [video.videoWidth * scale, video.videoHeight * scale];
    context.drawImage(video, 0, 0, canvas.width, canvas.height);
    const { data, width, height } = context.getImageData(0, 0, canvas.width, canvas.height);
    return decode(data, width, height, { inversionAttempts: 'dontInvert' })?.data;
  };
}

/** Reads until `video` leaves the page. @param {HTMLVideoElement} video @param {(text: string) => unknown} onCode */
export async function watch(video, onCode) {
  if (!navigator.mediaDevices) throw new Error(t('The camera works only if this page is opened over HTTPS.', '只有通过 HTTPS 打开本页才能使用摄像头。'));
  const read = await reader();
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: 'environment', width: { ideal: 1280 } } }).catch(() => {
    throw new Error(t('The camera could not be opened. Allow it in the browser’s settings.', '无法打开摄像头，请在浏览器设置中允许使用。'));
  });
  const awake = navigator.wakeLock?.request().catch(() => undefined);
  try {
    Object.assign(video, { srcObject: stream, muted: true });
    // It is refused if the video has been removed meanwhile.
    await video.play().catch(() => {});
    let last = { text: '', at: 0 };
    while (video.isConnected && stream.active) {
      const text = await read(video).catch(() => undefined);
      if (text) {
        if (text !== last.text || Date.now() - last.at > AWAY_MS) await onCode(text);
        last = { text, at: Date.now() };
      }
      await new Promise((done) => setTimeout(done, PAUSE_MS));
    }
  } finally {
    stream.getTracks().forEach((track) => track.stop());
    (await awake)?.release();
  }
}
