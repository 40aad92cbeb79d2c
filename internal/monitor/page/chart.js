// Draws a chart, as internal/report's Chart describes it, on a canvas.

/**
 * @typedef {{ label: string, ticks: { at: number, text: string }[] }} Axis
 * @typedef {{ name: string, side: string, mark: "line" | "dots" | "traces", runs: number[][] }} Series
 * @typedef {{ title: string, absent: string, round: boolean, x: Axis, y: Axis, series: Series[] }} Chart
 * @typedef {{ left: number, top: number, width: number, height: number }} Box
 * @typedef {CanvasRenderingContext2D} Pen
 */

/** The coordinate at the far end of an axis. */
const span = 1000;
/** The height of a line of text, in pixels. */
const row = 15;
/** Below this width, in pixels, there is no room for the axes' labels. */
const narrow = 220;

/** @param {string} name */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @type {(box: Box, x: number) => number} */
const across = (box, x) => box.left + (box.width * x) / span;
/** @type {(box: Box, y: number) => number} */
const down = (box, y) => box.top + box.height * (1 - y / span);

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Chart} chart
 */
export function draw(canvas, chart) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = colour("faint");
  if (chart.absent) {
    pen.fillText(chart.absent, width / 2, height / 2, width);
    return;
  }

  const labelled = width >= narrow;
  const box = layOut(pen, chart, width, height, labelled);
  drawAxes(pen, chart, box, labelled);
  pen.beginPath();
  pen.rect(box.left, box.top, box.width, box.height);
  pen.clip();
  for (const series of chart.series) drawSeries(pen, series, box);
  drawLegend(pen, chart.series, box);
}

/** @type {(pen: Pen, chart: Chart, width: number, height: number, labelled: boolean) => Box} */
function layOut(pen, chart, width, height, labelled) {
  const label = labelled ? row : 0;
  const left = label + 6 + Math.max(18, ...chart.y.ticks.map((tick) => pen.measureText(tick.text).width));
  const box = { left, top: 6, width: width - left - 8, height: height - 8 - row - label };
  if (!chart.round) return box;
  const side = Math.min(box.width, box.height);
  return { left: left + (box.width - side) / 2, top: box.top + (box.height - side) / 2, width: side, height: side };
}

/**
 * Returns how many ticks apart an axis's labels must be, so that they do not touch.
 * @type {(pen: Pen, axis: Axis, width: number) => number}
 */
function labelStep(pen, { ticks }, width) {
  if (ticks.length < 2) return 1;
  const widest = Math.max(...ticks.map((tick) => pen.measureText(tick.text).width));
  const apart = (width * Math.abs(ticks[1].at - ticks[0].at)) / span;
  return Math.ceil((widest + 8) / apart);
}

/** @type {(pen: Pen, chart: Chart, box: Box, labelled: boolean) => void} */
function drawAxes(pen, chart, box, labelled) {
  const bottom = box.top + box.height;
  pen.strokeStyle = colour("rule");
  pen.beginPath();
  pen.rect(box.left, box.top, box.width, box.height);
  const every = labelStep(pen, chart.x, box.width);
  for (const [i, { at, text }] of chart.x.ticks.entries()) {
    pen.moveTo(across(box, at), box.top);
    pen.lineTo(across(box, at), bottom);
    if (i % every === 0) pen.fillText(text, across(box, at), bottom + row * 0.7);
  }
  if (labelled) pen.fillText(chart.x.label, box.left + box.width / 2, bottom + row * 1.6);

  let widest = 18;
  pen.textAlign = "right";
  for (const { at, text } of chart.y.ticks) {
    pen.moveTo(box.left, down(box, at));
    pen.lineTo(box.left + box.width, down(box, at));
    pen.fillText(text, box.left - 4, down(box, at));
    widest = Math.max(widest, pen.measureText(text).width);
  }
  pen.stroke();
  if (!labelled) return;
  pen.save();
  pen.translate(box.left - widest - row + 1, box.top + box.height / 2);
  pen.rotate(-Math.PI / 2);
  pen.textAlign = "center";
  pen.fillText(chart.y.label, 0, 0, box.height);
  pen.restore();
}

/** @type {(pen: Pen, series: Series, box: Box) => void} */
function drawSeries(pen, series, box) {
  pen.save();
  pen.strokeStyle = colour(series.side);
  pen.fillStyle = colour(series.side);
  pen.globalAlpha = { line: 1, dots: 0.55, traces: 0.22 }[series.mark];
  pen.lineWidth = series.mark === "line" ? 1.5 : 1;
  pen.lineJoin = "round";
  const dot = Math.max(1.5, box.width / 110);
  for (const run of series.runs) {
    pen.beginPath();
    for (let i = 0; i + 1 < run.length; i += 2) {
      const x = across(box, run[i]);
      const y = down(box, run[i + 1]);
      if (series.mark === "dots" || run.length === 2) pen.fillRect(x - dot / 2, y - dot / 2, dot, dot);
      else pen.lineTo(x, y);
    }
    pen.stroke();
  }
  pen.restore();
}

/** @type {(pen: Pen, all: Series[], box: Box) => void} */
function drawLegend(pen, all, box) {
  let right = box.left + box.width - 6;
  pen.textAlign = "right";
  pen.font = "bold 12px system-ui, sans-serif";
  for (const { name, side } of all.filter((series) => series.name).reverse()) {
    pen.fillStyle = colour(side);
    pen.fillText(name, right, box.top + row * 0.7);
    right -= pen.measureText(name).width + 10;
  }
}
