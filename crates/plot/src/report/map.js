// The zoomable map. Positions are shares of the data's ranges; the view is a centre and a zoom.

function makeMap({ resolution, steps, ranges, axes, shape, radius, captions }) {
  const canvas = document.querySelector("#map canvas");
  const tip = document.getElementById("tip");
  const pen = canvas.getContext("2d");
  const [xs, ys] = steps.map((side) => Float64Array.from(side, (step) => step / resolution));
  const hasAxes = axes.some(Boolean);
  const margin = hasAxes ? { left: 76, bottom: 44 } : { left: 0, bottom: 0 };
  const whole = { x: 0.5, y: 0.5, zoom: 1 };
  let view = whole;
  view = home();
  if (view !== whole) document.querySelector("#map figcaption").append(" Zoom out to see the distant noise.");
  let labels = [];
  let groups = [];
  let highlighted = null;
  let isDue = false;

  // The area of the points, and the pixels that the whole of each range takes.
  function layout() {
    const [width, height] = [canvas.clientWidth - margin.left, canvas.clientHeight - margin.bottom];
    const [across, up] = shape ? [Math.min(width, height * shape), Math.min(height, width / shape)] : [width, height];
    const [scaleX, scaleY] = [across * view.zoom, up * view.zoom];
    const x = (share) => margin.left + width / 2 + (share - view.x) * scaleX;
    const y = (share) => height / 2 - (share - view.y) * scaleY;
    return { width, height, scaleX, scaleY, x, y };
  }

  // The whole map, unless distant noise would leave the clusters only a corner of it.
  function home() {
    const [x, y] = [xs, ys].map((side) => side.filter((_, dot) => data.run.labels[dot] >= 0).sort());
    const { width, height, scaleX, scaleY } = layout();
    const room = Math.min(width / scaleX / (x.at(-1) - x[0]), height / scaleY / (y.at(-1) - y[0]));
    const zoom = Math.min(0.8 * room * view.zoom, 100);
    return zoom > 2 ? { x: (x[0] + x.at(-1)) / 2, y: (y[0] + y.at(-1)) / 2, zoom } : whole;
  }

  // Round values on the visible part of a range, each as its share and its label.
  function ticks({ middle, half }, centre, visible, most) {
    const rough = 2 * ((half / most) * visible);
    const power = Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].map((digit) => Number(`${digit}e${power}`)).find((step) => step >= rough);
    const first = Math.ceil(middle / step + (half / step) * (2 * centre - 1 - visible));
    const values = Array.from({ length: most + 1 }, (_, at) => (first + at) * step + 0).filter(Number.isFinite);
    const notation = Math.abs(power) > 6 ? "scientific" : "standard";
    const format = new Intl.NumberFormat("en", { notation, maximumSignificantDigits: 12, signDisplay: "negative" });
    return values.map((value) => [0.5 + (value / 2 - middle / 2) / half, format.format(value)]);
  }

  function drawAxes({ width, height, scaleX, scaleY, x, y }) {
    const gridLine = (...box) => {
      pen.fillStyle = "#eef0f3";
      pen.fillRect(...box);
      pen.fillStyle = data.mutedColor;
    };
    Object.assign(pen, { font: "12px system-ui, sans-serif", textAlign: "center" });
    for (const [share, label] of ticks(ranges[0], view.x, width / scaleX, Math.ceil(width / 90))) {
      if (x(share) > margin.left + width - 16) continue;
      gridLine(Math.round(x(share)), 0, 1, height);
      pen.fillText(label, x(share), height + 14);
    }
    pen.fillText(axes[0], margin.left + width / 2, height + 34);
    pen.textAlign = "right";
    for (const [share, label] of ticks(ranges[1], view.y, height / scaleY, Math.ceil(height / 60))) {
      if (y(share) < 6) continue;
      gridLine(margin.left, Math.round(y(share)), width, 1);
      pen.fillText(label, margin.left - 8, y(share), margin.left - 26);
    }
    pen.textAlign = "center";
    pen.rotate(-Math.PI / 2);
    pen.fillText(axes[1], -height / 2, 8);
    pen.rotate(Math.PI / 2);
  }

  function drawDots({ width, height, x, y }) {
    const size = Math.min(5.5, radius * view.zoom ** 0.25);
    const isFaded = ({ cluster }) => highlighted !== null && cluster !== highlighted;
    for (const group of groups.toSorted((a, b) => isFaded(b) - isFaded(a))) {
      const { color, corners } = styleOf(group.cluster);
      Object.assign(pen, { fillStyle: isFaded(group) ? "#e3e6ea" : color, globalAlpha: 0.85 });
      for (const dot of group.dots) {
        const [left, top] = [x(xs[dot]), y(ys[dot])];
        if (left < margin.left || left > margin.left + width || top < 0 || top > height) continue;
        pen.beginPath();
        if (corners.length === 0) pen.arc(left, top, size, 0, 2 * Math.PI);
        for (const [right, down] of corners) pen.lineTo(left + size * right, top + size * down);
        pen.fill();
      }
    }
    Object.assign(pen, { font: "600 14px system-ui, sans-serif", textAlign: "center", globalAlpha: 1 });
    Object.assign(pen, { fillStyle: "#1c2430", strokeStyle: "#fff", lineWidth: 6, lineJoin: "round" });
    const taken = [];
    for (const group of groups.filter((group) => group.anchor !== undefined && !isFaded(group))) {
      const [left, top] = [x(xs[group.anchor]), y(ys[group.anchor]) - (group.dots.length < 30 ? 14 : 0)];
      const isCovered = taken.some(([otherLeft, otherTop]) => Math.hypot(otherLeft - left, otherTop - top) < 20);
      if (isCovered || left < margin.left || top > height) continue;
      taken.push([left, top]);
      pen.strokeText(group.cluster, left, top);
      pen.fillText(group.cluster, left, top);
    }
  }

  function redraw() {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = canvas.clientHeight * devicePixelRatio;
      pen.scale(devicePixelRatio, devicePixelRatio);
      pen.textBaseline = "middle";
      if (hasAxes) drawAxes(layout());
      drawDots(layout());
    });
  }

  function least(dots, measure) {
    const values = dots.map(measure);
    return dots[values.reduce((best, value, at) => (value < values[best] ? at : best), 0)];
  }

  // Where a cluster is densest, as its middle may be the hole of a ring or the gap between two islands.
  function anchorOf(dots) {
    const some = dots.filter((_, at) => at % Math.ceil(dots.length / 60) === 0);
    const distances = (dot) => Float64Array.from(some, (other) => Math.hypot(xs[other] - xs[dot], ys[other] - ys[dot]));
    return least(some, (dot) => distances(dot).sort()[Math.floor(some.length / 3)]);
  }

  function move(right, down, factor = 1, [aroundX, aroundY] = [view.x, view.y]) {
    const { scaleX, scaleY } = layout();
    const zoom = Math.min(Math.max(view.zoom * factor, 1), resolution / 200);
    const shift = (centre, around, by) => Math.min(Math.max(around + ((centre - around) * view.zoom) / zoom - by, 0), 1);
    view = { x: shift(view.x, aroundX, right / scaleX), y: shift(view.y, aroundY, -down / scaleY), zoom };
    tip.hidden = true;
    redraw();
  }

  function shareAt({ offsetX, offsetY }) {
    const { x, y, scaleX, scaleY } = layout();
    return [(offsetX - x(0)) / scaleX, (y(0) - offsetY) / scaleY];
  }

  function point({ offsetX, offsetY }) {
    const { x, y } = layout();
    const distance = (dot) => (x(xs[dot]) - offsetX) ** 2 + (y(ys[dot]) - offsetY) ** 2;
    const dot = least([...xs.keys()], distance);
    tip.hidden = !(distance(dot) < 100);
    if (tip.hidden) return;
    tip.replaceChildren(element("b", "", swatch(labels[dot]), ` ${nameOf(labels[dot])}`), captions[dot] ?? "");
    const flip = (at, room) => (at > room / 2 ? `calc(${at - 12}px - 100%)` : `${at + 12}px`);
    tip.style.translate = `${flip(offsetX, canvas.clientWidth)} ${flip(offsetY, canvas.clientHeight)}`;
  }

  let grip;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    grip = event;
    point(event);
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return point(event);
    move(event.clientX - grip.clientX, event.clientY - grip.clientY);
    grip = event;
  };
  canvas.onpointerleave = () => (tip.hidden = true);
  canvas.ondblclick = (event) => move(0, 0, 2, shareAt(event));
  // The wheel scrolls the page until the map is clicked; a pinch, which comes with Ctrl, always zooms.
  canvas.onwheel = (event) => {
    if (document.activeElement !== canvas && !event.ctrlKey) return;
    event.preventDefault();
    move(0, 0, Math.exp(-event.deltaY / (event.deltaMode ? 12 : 400)), shareAt(event));
  };
  const keys = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40], "+": [0, 0, 2], "-": [0, 0, 0.5] };
  canvas.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move(...keys[event.key]);
  };
  document.getElementById("zoom-in").onclick = () => move(0, 0, 2);
  document.getElementById("zoom-out").onclick = () => move(0, 0, 0.5);
  document.getElementById("zoom-reset").onclick = () => {
    view = home();
    redraw();
  };
  new ResizeObserver(redraw).observe(canvas);

  return {
    recolor(newLabels) {
      [labels, highlighted] = [newLabels, null];
      groups = [...Map.groupBy(labels.keys(), (dot) => labels[dot])]
        .map(([cluster, dots]) => ({ cluster, dots, anchor: cluster >= 0 && cluster < 40 ? anchorOf(dots) : undefined }))
        .sort((a, b) => a.cluster - b.cluster);
      redraw();
    },
    highlight(cluster) {
      highlighted = cluster;
      redraw();
    },
  };
}

