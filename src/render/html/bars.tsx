import type { ComponentChildren, JSX } from "preact";
import type { BarsBlock, ScheduleBlock, WaterfallBlock } from "../../model/blocks.js";
import { largestOfStretches } from "../../model/collections.js";
import { text } from "../../model/text.js";
import { sum } from "../../stats/descriptive.js";
import { extent, formatSigned, formatValue } from "../../views/cells.js";
import { scaleFromZero, waterfallRows } from "../scale.js";
import { bandTicks, Chart, Legend, percent, type Reading, rectangle, Stretched } from "./chart.js";
import { ticksOf, unitOf } from "./plot.js";
import { MAX_COLUMNS } from "./thinning.js";
import { useWords } from "./words.js";

/** More bars than this stand upright, side by side. */
const MAX_ROWS = 20;

function BarRow({
  label,
  figure,
  children,
}: {
  label: string;
  figure: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <>
      <span class="bar-label" title={label}>
        {label}
      </span>
      {children}
      <span class="bar-figure">{figure}</span>
    </>
  );
}

/** One bar of parts; `whole` is the value that would fill the width. */
export function StackedBar({
  parts,
  unit,
  values,
  whole,
}: Pick<BarsBlock, "parts" | "unit"> & { values: number[]; whole: number }): JSX.Element {
  const { say } = useWords();
  const captions = parts.map(({ label }, i) => `${say(label)} ${formatValue(values[i], unit)}`);
  return (
    <svg class="bar" role="img" aria-label={captions.join(", ")}>
      {parts.map(
        ({ tone }, i) =>
          values[i] > 0 && (
            <rect
              class={`tone-${tone}`}
              x={percent(sum(values.slice(0, i)) / whole)}
              width={percent(values[i] / whole)}
              height="100%"
            >
              <title>{captions[i]}</title>
            </rect>
          ),
      )}
    </svg>
  );
}

function Columns({ block }: { block: BarsBlock }): JSX.Element {
  const { say } = useWords();
  const { parts, unit } = block;
  const bars = largestOfStretches(block.bars, MAX_COLUMNS, ({ values }) => sum(values));
  const scale = scaleFromZero(
    bars.map((bar) => sum(bar.values)),
    unit,
  );
  const gap = bars.length > 150 ? 0 : 0.1;
  const column = (values: number[], at: number, part: number): string => {
    const [bottom, top] = [part, part + 1].map((count) => scale.at(sum(values.slice(0, count))));
    return top > bottom
      ? rectangle((at + gap) / bars.length, 1 - top, (1 - 2 * gap) / bars.length + 0.0001, top - bottom)
      : "";
  };

  function read(across: number): Reading | null {
    const at = Math.floor(across * bars.length);
    if (!bars[at]) return null;
    const { label, values } = bars[at];
    const lines = [say(label), ...parts.map((part, i) => `${say(part.label)}: ${formatValue(values[i], unit)}`)];
    return { x: (at + 0.5) / bars.length, y: scale.at(sum(values)), lines };
  }

  return (
    <Chart
      title={say(block.title)}
      x={{
        label: "",
        ticks: bandTicks(
          bars.map((bar) => say(bar.label)),
          8,
        ),
      }}
      y={{ label: unitOf(block), ticks: ticksOf(scale, unit) }}
      read={read}
    >
      <Stretched>
        {parts.map(({ tone }, part) => (
          <path class={`solid tone-${tone}`} d={bars.map(({ values }, at) => column(values, at, part)).join("")} />
        ))}
      </Stretched>
    </Chart>
  );
}

export function Bars({ block }: { block: BarsBlock }): JSX.Element {
  const { say } = useWords();
  const { bars, parts, unit } = block;
  const whole = extent(bars.map((bar) => sum(bar.values)))[1];
  return (
    <>
      {bars.length > MAX_ROWS ? (
        <Columns block={block} />
      ) : (
        <div class="bar-rows">
          {bars.map(({ label, values }) => (
            <BarRow label={say(label)} figure={formatValue(sum(values), unit)}>
              <StackedBar parts={parts} unit={unit} values={values} whole={whole} />
            </BarRow>
          ))}
        </div>
      )}
      {parts.length > 1 && <Legend entries={parts.filter((_, i) => bars.some((bar) => bar.values[i] > 0))} />}
    </>
  );
}

export function Schedule({ block: { parts, rows } }: { block: ScheduleBlock }): JSX.Element {
  const { say } = useWords();
  const wholeNs = extent(rows.flatMap(({ spans }) => spans.map((span) => span.startNs + span.durationNs)))[1];
  return (
    <>
      <div class="bar-rows">
        {rows.map(({ label, spans }) => {
          const totalsNs = parts.map((_, i) => sum(spans.map((span) => (span.part === i ? span.durationNs : 0))));
          const captions = parts.map((part, i) => `${say(part.label)} ${formatValue(totalsNs[i], "ns")}`);
          return (
            <BarRow label={say(label)} figure={formatValue(sum(totalsNs), "ns")}>
              <svg class="bar" role="img" aria-label={captions.join(", ")}>
                <line class="grid" x2="100%" y1="50%" y2="50%" />
                {spans.map(({ startNs, durationNs, part }) => (
                  <rect
                    class={`tone-${parts[part].tone}`}
                    x={percent(startNs / wholeNs)}
                    width={percent(Math.max(durationNs / wholeNs, 0.001))}
                    height="100%"
                  >
                    <title>{`${say(parts[part].label)} ${formatValue(durationNs, "ns")} @ ${formatValue(startNs, "ns")}`}</title>
                  </rect>
                ))}
              </svg>
            </BarRow>
          );
        })}
      </div>
      <Legend entries={parts} />
    </>
  );
}

export function Waterfall({ block }: { block: WaterfallBlock }): JSX.Element {
  const { say } = useWords();
  const directions = [
    { label: text("Increase", "增加"), tone: "bad" },
    { label: text("Decrease", "减少"), tone: "good" },
  ];
  return (
    <>
      <div class="bar-rows">
        {waterfallRows(block).map(({ label, value, start, end, tone }) => (
          <BarRow label={say(label)} figure={(tone ? formatSigned : formatValue)(value, block.unit)}>
            <svg class="bar" aria-hidden="true">
              <line class="grid" x2="100%" y1="50%" y2="50%" />
              <rect
                class={`tone-${tone ?? "neutral"}`}
                x={percent(Math.min(start, 0.997))}
                width={percent(Math.max(end - start, 0.003))}
                height="100%"
              />
            </svg>
          </BarRow>
        ))}
      </div>
      <Legend entries={directions} />
    </>
  );
}
