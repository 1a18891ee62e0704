import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { PlotBlock, Tone, Unit } from "../../model/blocks.js";
import { formatValue } from "../../views/cells.js";
import { plotScales, type Scale } from "../scale.js";
import { Chart, coordinate, Legend, percent, type Reading, Stretched, type Tick } from "./chart.js";
import { envelope, MAX_LINE_POINTS } from "./thinning.js";
import { useWords } from "./words.js";

/** A line of fewer points shows each one too. */
const MAX_MARKED_POINTS = 60;
const MAX_LARGE_DOTS = 400;
const SERIES_TONES: Tone[] = ["compute", "memory", "communication", "host", "neutral"];

/** A rate's unit is too long for each tick, and goes with the axis's name. */
export function unitOf({ unit }: { unit: Unit }): string {
  return unit.endsWith("/s") ? `(${unit})` : "";
}

export function ticksOf(scale: Scale, unit: Unit): Tick[] {
  return scale.ticks.map((value) => ({
    at: scale.at(value),
    label: formatValue(value, value === 0 || unitOf({ unit }) ? "number" : unit),
  }));
}

function Series({ series, x, y }: { series: PlotBlock["series"][number]; x: Scale; y: Scale }): JSX.Element {
  const { mark, points, tone } = series;
  const places = (mark === "dots" ? points : envelope(points, MAX_LINE_POINTS))
    .map((point) => [x.at(point.x), 1 - y.at(point.y)])
    .filter((place) => place.every(Number.isFinite))
    .map((place) => place.map(coordinate));
  const line = places.map(([left, top], i) =>
    i === 0 ? `M${left} ${top}` : mark === "steps" ? `H${left}V${top}` : `L${left} ${top}`,
  );
  // A dot is a round line of no length, which stretching leaves round. Those that coincide are drawn once.
  const grain = places.length > MAX_LINE_POINTS ? (value: number) => Math.round(value / 4) * 4 : Number;
  const dotted = mark === "dots" || (mark === "line" && places.length <= MAX_MARKED_POINTS && places.length > 3);
  const dots = new Set(dotted ? places.map(([left, top]) => `M${grain(left)} ${grain(top)}h0`) : []);
  return (
    <g class={`tone-${tone}`}>
      {mark !== "dots" && <path class="line" d={line.join("")} />}
      {dotted && <path class={dots.size > MAX_LARGE_DOTS ? "dots small" : "dots"} d={[...dots].join("")} />}
    </g>
  );
}

export function Plot({ block }: { block: PlotBlock }): JSX.Element {
  const { say } = useWords();
  const { x, y, series, marks } = useMemo(() => {
    const scales = plotScales(block, 8);
    const toned = block.series.map((one, i) => ({ ...one, tone: one.tone ?? SERIES_TONES[i % SERIES_TONES.length] }));
    return { ...scales, series: toned, marks: toned.map((one) => <Series series={one} {...scales} />) };
  }, [block]);
  const shaded = block.shaded ?? [];
  const within = (value: number): number => Math.min(1, Math.max(0, x.at(value)));

  function nearest(across: number, up: number, aspect: number): Reading | null {
    let best: { distance: number; label: PlotBlock["title"]; x: number; y: number } | undefined;
    for (const { label, points } of series) {
      for (const point of points) {
        const distance = ((x.at(point.x) - across) * aspect) ** 2 + (y.at(point.y) - up) ** 2;
        if (distance < (best?.distance ?? Infinity)) best = { label, ...point, distance };
      }
    }
    if (!best) return null;
    const lines = [
      say(best.label),
      `${say(block.x.label)}: ${formatValue(best.x, block.x.unit)}`,
      `${say(block.y.label)}: ${formatValue(best.y, block.y.unit)}`,
    ];
    return { x: x.at(best.x), y: y.at(best.y), lines };
  }

  const entries = [
    ...(series.length > 1 ? series : []),
    ...[...new Set(shaded.map(({ label }) => say(label)))].map((label) => ({ label, tone: "shaded" })),
  ];
  return (
    <>
      <Chart
        title={say(block.title)}
        x={{ label: `${say(block.x.label)} ${unitOf(block.x)}`, ticks: ticksOf(x, block.x.unit) }}
        y={{
          label: say(block.y.label) === say(block.title) ? unitOf(block.y) : `${say(block.y.label)} ${unitOf(block.y)}`,
          ticks: ticksOf(y, block.y.unit),
        }}
        heightPx={block.y.log ? 280 : 200}
        read={nearest}
      >
        {shaded.map(({ from, to }) => (
          <rect
            class="tone-shaded"
            x={percent(within(from))}
            width={percent(Math.max(0, within(to) - within(from)))}
            height="100%"
          />
        ))}
        <Stretched>{marks}</Stretched>
      </Chart>
      {entries.length > 0 && <Legend entries={entries} />}
    </>
  );
}
