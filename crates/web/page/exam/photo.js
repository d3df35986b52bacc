// An applicant's photo. A phone's picture is far too large, so it is scaled down before it is sent.

/** @param {HTMLImageElement} image @param {PhotoRules} rules @returns {string | undefined} A JPEG's `data:` address. */
function fitPhoto(image, rules) {
  var least = Math.max(rules.smallest[0] / image.width, rules.smallest[1] / image.height);
  var scale = Math.min(1, rules.largest[0] / image.width, rules.largest[1] / image.height);
  var canvas = document.createElement('canvas');
  for (var quality = 0.9; scale >= least && quality > 0.3; quality -= 0.05) {
    canvas.width = Math.round(image.width * scale);
    canvas.height = Math.round(image.height * scale);
    var pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    // What is transparent would turn black.
    pen.fillStyle = '#fff';
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(image, 0, 0, canvas.width, canvas.height);
    var address = canvas.toDataURL('image/jpeg', quality);
    if (address.length * 0.75 <= rules.max_bytes) return address;
    scale = Math.max(least, scale * 0.7);
  }
}

/** @param {string} address */
function jpegAt(address) {
  var text = atob(address.split(',')[1]);
  var bytes = new Uint8Array(text.length);
  for (var i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Blob([bytes], { type: 'image/jpeg' });
}

/** The id of the photo that was sent for this exam. @param {string} exam */
function sentPhoto(exam) {
  return session.photo && session.photo.exam === exam ? session.photo.id : undefined;
}

/** @param {string} exam @param {PhotoRules} rules @param {string} label */
function photoField(exam, rules, label) {
  var smallest = rules.smallest.join(' × ');
  var preview = el('div', '', { role: 'status' });
  var input = /** @type {HTMLInputElement} */ (el('input', '', { id: 'photo', type: 'file', accept: 'image/jpeg,image/png', 'aria-describedby': 'photo-error', change: open }));

  function showSent() {
    fill(preview, session.photo && sentPhoto(exam) && [el('img', '', { src: session.photo.address, alt: t('Your photo', '您的照片'), width: 120 }), el('small', t('Uploaded', '已上传'))]);
  }
  /** @param {string} text */
  function refuse(text) {
    // Else choosing the same file again would do nothing.
    input.value = '';
    if (byId('photo')) markError('photo', text);
  }
  /** @param {HTMLImageElement} image */
  function send(image) {
    var address = fitPhoto(image, rules) || '';
    if (!address) return refuse(t('This photo does not fit. Please take an upright one of at least ' + smallest + ' pixels.', '照片不符合要求，请使用不小于 ' + smallest + ' 像素的竖版照片。'));
    call(examPath(exam) + '/photos', { body: jpegAt(address), failed: function (problem) {
      refuse(explain(problem));
    } }, function (/** @type {{photo: string}} */ reply) {
      session.photo = { exam: exam, id: reply.photo, address: address };
      save();
      showSent();
    });
  }
  function open() {
    var reader = new FileReader(), image = new Image();
    if (!input.files || !input.files[0]) return;
    markError('photo', '');
    session.photo = undefined;
    save();
    showSent();
    reader.onerror = image.onerror = refuse.bind(null, t('This is no picture. Please choose a JPEG or PNG.', '无法读取图片，请选择 JPEG 或 PNG 文件。'));
    reader.onload = function () {
      image.src = String(reader.result);
    };
    image.onload = send.bind(null, image);
    reader.readAsDataURL(input.files[0]);
  }

  showSent();
  return el('div.field', [
    el('label', label, { 'for': 'photo' }),
    input,
    el('small.error', '', { id: 'photo-error' }),
    el('small', t('JPEG or PNG, at least ' + smallest + ' pixels. A large one is scaled down.', 'JPEG 或 PNG，不小于 ' + smallest + ' 像素，过大时自动缩小。')),
    preview
  ]);
}
