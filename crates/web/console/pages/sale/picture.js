// Draws seats on a canvas: those of a run leg by leg, and those of an event as they stand.

/** @typedef {import('./types.js').Seat} Seat */
/** Where each seat was drawn. @typedef {{seat: Seat, x: number, y: number, width: number, height: number}[]} Boxes */

const [TAKEN, FREE, INK] = ['#0b7285', '#dfe7eb', '#55626e'];
const TALLEST = 1400;

/** @param {HTMLCanvasElement} canvas @param {number} height */
function blank(canvas, height) {
  Object.assign(canvas, { width: canvas.clientWidth * devicePixelRatio, height: height * devicePixelRatio });
  canvas.style.height = `${height}px`;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: '12px system-ui, sans-serif', textBaseline: 'middle' });
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {number} width */
function shortened(pen, text, width) {
  const letters = [...text];
  while (letters.length > 1 && pen.measureText(letters.join('')).width > width) letters.splice(-2, 2, '…');
  return letters.join('');
}

/** Each seat is a column, and each ticket a bar from its first stop down to its last. @param {HTMLCanvasElement} canvas @param {Seat[]} seats @param {import('./types.js').Stop[]} stops @returns {Boxes} */
export function drawLegs(canvas, seats, stops) {
  const legs = stops.length - 1;
  const [top, step] = [28, Math.min(Math.max(160 / legs, 22), TALLEST / legs)];
  const pen = blank(canvas, top + legs * step + 10);
  const left = Math.min(Math.max(...stops.map(({ name }) => pen.measureText(name).width)), canvas.clientWidth * 0.28) + 10;
  const width = Math.min((canvas.clientWidth - left) / seats.length, 40);
  const gap = width >= 4 ? 1 : 0;
  // On whole pixels, or thin seats would blur into each other.
  const edge = (/** @type {number} */ index) => Math.round((left + index * width) * devicePixelRatio) / devicePixelRatio;
  /** @param {number} index @param {number[]} stretch */
  const bar = (index, [from, to]) =>
    pen.fillRect(edge(index), top + from * step + 1, Math.max(edge(index + 1) - edge(index) - gap, 1 / devicePixelRatio), (to - from) * step - 2);

  pen.fillStyle = FREE;
  seats.forEach((_, index) => stops.slice(1).forEach((_, leg) => bar(index, [leg, leg + 1])));
  pen.fillStyle = TAKEN;
  seats.forEach(({ taken }, index) => taken.forEach((stretch) => bar(index, stretch)));
  pen.fillStyle = INK;
  let free = 0;
  seats.forEach(({ label, section }, index) => {
    const isFirst = seats[0].section === seats.at(-1)?.section || section !== seats[index - 1]?.section;
    const end = edge(index) + pen.measureText(label).width;
    if (!isFirst || edge(index) < free || end > canvas.clientWidth) return;
    pen.fillText(label, edge(index), 10);
    pen.fillRect(edge(index), 19, 1, 7);
    free = end + 16;
  });
  pen.textAlign = 'right';
  stops.forEach(({ name }, index) => index % Math.ceil(14 / step) === 0 && pen.fillText(shortened(pen, name, left - 9), left - 8, top + index * step));
  return seats.map((seat, index) => ({ seat, x: left + index * width, y: top, width, height: legs * step }));
}

/** In seats' widths: where the plan has them, or else row by row. @param {Seat[]} seats */
function places(seats) {
  const points = seats.flatMap(({ point }) => (point ? [point] : []));
  if (points.length === seats.length) {
    const gaps = points.slice(1).map(([x, y], index) => Math.hypot(x - points[index][0], y - points[index][1])).filter(Boolean);
    const unit = gaps.length ? Math.min(...gaps) : 1;
    const [left, top] = [0, 1].map((axis) => Math.min(...points.map((point) => point[axis])));
    return points.map(([x, y]) => [(x - left) / unit, (y - top) / unit]);
  }
  let [x, y] = [-1, 0];
  return seats.map((seat, index) => {
    const before = seats[index - 1] ?? seat;
    if (seat.row === before.row) x += seat.bench === before.bench ? 1 : 1.6;
    else [x, y] = [0, y + (seat.section === before.section ? 1 : 1.6)];
    return [x, y];
  });
}

/** @param {HTMLCanvasElement} canvas @param {Seat[]} seats @returns {Boxes} */
export function drawHall(canvas, seats) {
  const spots = places(seats);
  const [across, down] = [0, 1].map((axis) => Math.max(...spots.map((spot) => spot[axis])) + 1);
  const size = Math.min(22, canvas.clientWidth / across, TALLEST / 2 / down);
  const [pen, left] = [blank(canvas, down * size), (canvas.clientWidth - across * size) / 2];
  return seats.map((seat, index) => {
    const [x, y] = [left + spots[index][0] * size, spots[index][1] * size];
    pen.fillStyle = seat.taken.length ? TAKEN : FREE;
    pen.fillRect(x, y, size * 0.84, size * 0.84);
    return { seat, x, y, width: size, height: size };
  });
}
