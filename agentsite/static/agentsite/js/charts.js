// The overview's four charts, drawn by Chart.js in the colours of the theme.
const compact = new Intl.NumberFormat([], { notation: "compact" }).format;
const dollars = (value) => `$${value.toLocaleString([], value < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 })}`;
const seconds = (ms) => `${(ms / 1000).toLocaleString([], { maximumFractionDigits: 2 })} s`;
const day = (name) => new Date(name).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC" });

// Each series is a field of the figures, a label and a colour.
const CHARTS = {
  runs: { format: compact, series: [["completed", "Completed", "accent-fill"], ["failed", "Failed", "bad"], ["other", "Cancelled or active", "line-strong"]] },
  cost: { format: dollars, series: [["spent", "Cost", "accent-fill"]] },
  tokens: { format: compact, series: [["tokens_in", "Input", "accent-fill"], ["tokens_out", "Output", "good"]] },
  latency: { format: seconds, apart: true, series: [["call_ms", "Model call", "accent-fill"], ["first_ms", "First token", "good"]] },
};

// A canvas cannot read light-dark(), but an element's computed colour has it resolved.
function colour(canvas, token) {
  canvas.style.color = `var(--${token})`;
  return getComputedStyle(canvas).color;
}

function draw(canvas, groups, byDay) {
  const { format, series, apart } = CHARTS[canvas.dataset.chart];
  const type = apart && byDay && groups.length > 1 ? "line" : "bar";
  const [names, values] = byDay ? ["x", "y"] : ["y", "x"];
  const color = colour(canvas, "muted");
  const data = {
    labels: groups.map(({ name }) => (byDay ? day(name) : name || "Deleted sessions")),
    datasets: series.map(([field, label, token]) => ({
      label,
      data: groups.map((group) => group[field]),
      backgroundColor: colour(canvas, token),
      borderColor: colour(canvas, token),
      maxBarThickness: 28,
    })),
  };
  const options = {
    animation: false,
    maintainAspectRatio: false,
    indexAxis: names,
    interaction: { mode: "index", axis: names, intersect: false },
    elements: { line: { borderWidth: 2 }, point: { radius: 2 }, bar: { borderRadius: 2 } },
    scales: {
      [names]: { stacked: !apart, grid: { display: false }, ticks: { color, maxRotation: 0, autoSkip: byDay, autoSkipPadding: 12 } },
      [values]: {
        stacked: !apart,
        beginAtZero: true,
        border: { display: false },
        grid: { color: colour(canvas, "line") },
        ticks: { color, maxTicksLimit: 5, precision: format === compact ? 0 : undefined, callback: (value) => format(value) },
      },
    },
    plugins: {
      legend: { display: series.length > 1, position: "bottom", labels: { color, boxWidth: 8, boxHeight: 8 } },
      tooltip: { callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${raw === null ? "none" : format(raw)}` } },
    },
  };
  canvas.parentElement.style.minHeight = byDay ? "" : `${groups.length * 1.2 + 4}rem`;
  const chart = Chart.getChart(canvas);
  if (!chart) return new Chart(canvas, { type, data, options });
  data.datasets.forEach((dataset, place) => (dataset.hidden = !chart.isDatasetVisible(place)));
  Object.assign(chart, { data, options }).update();
}

export function drawCharts() {
  Object.assign(Chart.defaults.font, { family: getComputedStyle(document.body).fontFamily, size: 11 });
  const byDay = document.getElementById("usage").dataset.by === "day";
  for (const canvas of document.querySelectorAll("[data-chart]")) {
    draw(canvas, JSON.parse(document.getElementById("charted").textContent), byDay);
  }
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
new MutationObserver(drawCharts).observe(document.documentElement, { attributeFilter: ["data-theme"] });
