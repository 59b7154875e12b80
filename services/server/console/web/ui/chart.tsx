// A bar chart whose bars can be clicked. Its figures are always in a table too, for the keyboard.

import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  LinearScale,
  type Plugin,
  Tooltip,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

const ROW_PX = 30;
const MARK_PX = 18;
const AXIS_PX = 50;
const UPRIGHT_PX = 240;
const LETTER_PX = 7;

export interface Bar {
  label: string;
  /** A length from 0, or the two ends of an interval. */
  value: number | [number, number];
  tooltip: string;
  tone?: "bad" | "faint";
  href: string;
  /** Labels a line before the bar, in an upright chart. */
  mark?: string;
}

interface Props {
  /** What the lengths mean. */
  axis: string;
  bars: Bar[];
  sideways?: boolean;
}

/** A label's lines. The chart would cut off the start of one that is too wide. */
function fitted(label: string, widthPx: number): string[] {
  const most = Math.floor(widthPx / LETTER_PX);
  const lines = label.length > most ? label.split(/ (?=\+ )/) : [label];
  return lines.map((line) => (line.length > most ? `${line.slice(0, most - 1)}…` : line));
}

function configuration(
  { axis, bars, sideways }: Props,
  canvas: HTMLCanvasElement,
): ChartConfiguration<"bar"> {
  const style = getComputedStyle(canvas);
  const colour = (name: string) => style.getPropertyValue(`--${name}`);
  Chart.defaults.color = colour("quiet");
  Chart.defaults.font.family = style.fontFamily;
  const names = {
    grid: { display: false },
    border: { display: false },
    ticks: {
      autoSkip: !sideways,
      maxRotation: 0,
      callback: (index: number | string) =>
        fitted(bars[Number(index)]?.label ?? "", sideways ? canvas.clientWidth / 2 : Infinity),
    },
  };
  const intervals = bars.some(({ value }) => Array.isArray(value));
  const lengths = {
    beginAtZero: Boolean(sideways) || !intervals,
    title: { display: true, text: axis },
    border: { display: false },
    ticks: {
      precision: intervals ? undefined : 0,
      maxTicksLimit: 7,
      maxRotation: 0,
    },
    grid: {
      color: ({ tick }: { tick?: { value: number } }) =>
        colour(tick?.value === 0 ? "quiet" : "line"),
    },
  };
  const dataset = {
    data: bars.map(({ value }) => value),
    backgroundColor: bars.map(({ tone }) => colour(tone ?? "accent")),
    hoverBackgroundColor: colour("gold"),
    borderRadius: 3,
    borderSkipped: false,
    maxBarThickness: sideways ? 18 : 56,
  };
  const marks: Plugin<"bar"> = {
    id: "marks",
    afterDatasetsDraw({ ctx, chartArea: { left, top, width, height } }) {
      ctx.save();
      ctx.font = `12px ${style.fontFamily}`;
      bars.forEach(({ mark }, index) => {
        if (!mark) return;
        const x = left + (width * index) / bars.length;
        ctx.fillStyle = colour("gold");
        ctx.fillRect(x - 1, top - MARK_PX, 2, height + MARK_PX);
        ctx.fillStyle = colour("quiet");
        ctx.textAlign = 2 * index > bars.length ? "right" : "left";
        ctx.fillText(` ${mark} `, x, top - MARK_PX / 3);
      });
      ctx.restore();
    },
  };
  return {
    type: "bar",
    plugins: [marks],
    data: { labels: bars.map(({ label }) => label), datasets: [dataset] },
    options: {
      animation: false,
      layout: { padding: { top: bars.some(({ mark }) => mark) ? MARK_PX : 0 } },
      maintainAspectRatio: false,
      indexAxis: sideways ? "y" : "x",
      // A short bar is as easy to hit as a long one.
      interaction: { mode: "index", axis: sideways ? "y" : "x", intersect: false },
      scales: sideways ? { x: lengths, y: names } : { x: names, y: lengths },
      plugins: {
        tooltip: {
          displayColors: false,
          callbacks: { label: ({ dataIndex }) => bars[dataIndex]?.tooltip },
        },
      },
      onClick: (_, [hit]) => {
        const bar = hit && bars[hit.index];
        if (bar) location.hash = bar.href;
      },
    },
  };
}

export function BarChart(props: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const content = JSON.stringify(props);
  useEffect(() => {
    if (!canvas.current) return undefined;
    const chart = new Chart(
      canvas.current,
      configuration(JSON.parse(content) as Props, canvas.current),
    );
    return () => chart.destroy();
  }, [content]);
  const height = props.sideways ? props.bars.length * ROW_PX + AXIS_PX : UPRIGHT_PX;
  return (
    <div class="chart" style={{ height: `${height}px` }}>
      <canvas ref={canvas} role="img" aria-label={`A chart: ${props.axis}`} />
    </div>
  );
}
