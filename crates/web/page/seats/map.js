// Draws one section of a class's seats, for a finger or the arrow keys.

var PIXELS_PER_UNIT = 3.8;
var SEAT_PIXELS = 34;

/** A seat's number or letter, and the rest of its label, which names its row. @param {string} label */
function labelParts(label) {
  var own = (/(\d+|[A-Za-z]|\W)$/.exec(label) || [label])[0];
  return { own: own, row: label.slice(0, -own.length).replace(/-$/, '') };
}

/** @param {HTMLElement} node @param {number} left @param {number} top */
function putAt(node, left, top) {
  node.style.left = left + 'px';
  node.style.top = top + 'px';
  return node;
}

/** The free seat that an arrow key leads to. @param {DrawnSeat[]} free @param {DrawnSeat} from @param {number[]} way */
function nextSeat(free, from, way) {
  /** @param {DrawnSeat} seat */
  function ahead(seat) {
    return (seat.x - from.x) * way[0] + (seat.y - from.y) * way[1];
  }
  /** @param {DrawnSeat} seat */
  function distance(seat) {
    return ahead(seat) + 9 * Math.abs((seat.x - from.x) * way[1] + (seat.y - from.y) * way[0]);
  }
  return free.filter(function (seat) {
    return ahead(seat) > 4;
  }).sort(function (one, other) {
    return distance(one) - distance(other);
  })[0];
}

/** One seat is a stop of the Tab key. @param {DrawnSeat[]} seats @param {(label: string) => void} toggle */
function drawSeats(seats, toggle) {
  /** @type {Record<number, number[]>} */
  var arrows = { 37: [-1, 0], 38: [0, -1], 39: [1, 0], 40: [0, 1] };
  var free = seats.filter(function (seat) {
    return seat.free;
  });
  var margin = 12 + 8 * labelParts(seats[seats.length - 1].label).row.length;
  var stop = free[0], width = 0, height = 0;
  /** @param {DrawnSeat} seat */
  function makeStop(seat) {
    byId('seat:' + stop.label).tabIndex = -1;
    byId('seat:' + seat.label).tabIndex = 0;
    stop = seat;
  }
  var plan = el('div.plan', seats.map(function (seat, index) {
    var parts = labelParts(seat.label);
    var left = margin + seat.x * PIXELS_PER_UNIT, top = seat.y * PIXELS_PER_UNIT;
    width = Math.max(width, left + SEAT_PIXELS + 4);
    height = Math.max(height, top + SEAT_PIXELS + 4);
    return [
      (!index || seats[index - 1].row !== seat.row) && putAt(el('small', parts.row, { 'aria-hidden': true }), 0, top),
      putAt(el('button.seat', parts.own, { id: 'seat:' + seat.label, type: 'button', 'aria-label': seat.label, disabled: !seat.free, tabindex: seat === stop ? '0' : '-1', click: function () {
        makeStop(seat);
        toggle(seat.label);
      }, keydown: function (event) {
        var way = arrows[/** @type {KeyboardEvent} */ (event).keyCode];
        if (!way) return;
        event.preventDefault();
        makeStop(nextSeat(free, seat, way) || seat);
        byId('seat:' + stop.label).focus();
      } }), left, top)
    ];
  }));
  plan.style.width = width + 'px';
  plan.style.height = height + 'px';
  return el('div.hall', plan, { role: 'group', 'aria-label': t('Seats. The arrow keys move between them.', '座位图，可用方向键移动。'), tabindex: !stop && '0' });
}
