import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Tone } from "../../../model/blocks.js";
import { groupBy, largestOfStretches } from "../../../model/collections.js";
import { formatNs } from "../../../model/format.js";
import { kindLabel, stepKindsOf } from "../../../model/step-kinds.js";
import { text } from "../../../model/text.js";
import { max } from "../../../stats/descriptive.js";
import { Legend, rectangle, Stretched } from "../chart.js";
import type { ShownStep } from "../document.js";
import { MAX_COLUMNS } from "../thinning.js";
import { useWords } from "../words.js";

const KIND_TONES: Tone[] = ["compute", "memory", "communication", "host", "code"];
const WARM_UP = text("warm-up", "预热");
/** Few steps do not stretch to the whole width. */
const MIN_COLUMNS = 24;
/** A long warm-up is cut at this many times the longest other step, which would else be too low to see. */
const HEADROOM = 2;

/** Every step in order, as high as it is long, in the colour of its kind. */
export function Strip({ steps, onPick }: { steps: ShownStep[]; onPick(step: ShownStep): void }): JSX.Element {
  const { say, t, language } = useWords();
  const [pointed, setPointed] = useState<number | null>(null);
  const { columns, slots, paths, entries } = useMemo(() => {
    const columns = largestOfStretches(steps, MAX_COLUMNS, ({ durationNs }) => durationNs);
    const slots = Math.max(MIN_COLUMNS, columns.length);
    const kinds = stepKindsOf(steps);
    const toneOf = (kind: string | null): Tone =>
      kind === null ? "idle" : KIND_TONES[kinds.findIndex(({ name }) => name === kind) % KIND_TONES.length];
    const topNs = max(steps.map(({ durationNs, kind }) => (kind === null ? 0 : durationNs)));
    const scaleNs = Math.min(HEADROOM * topNs, max(steps.map(({ durationNs }) => durationNs))) || 1;
    const paths = [...groupBy(columns.keys(), (at) => toneOf(columns[at].kind))].map(([tone, places]) => {
      const bars = places.map((at) => {
        const height = Math.min(1, Math.max(0.04, columns[at].durationNs / scaleNs));
        return rectangle(at / slots, 1 - height, (slots > 200 ? 1 : 0.85) / slots, height);
      });
      return <path class={`solid tone-${tone}`} d={bars.join("")} />;
    });
    const warmupCount = steps.filter(({ kind }) => kind === null).length;
    const entries = [
      ...kinds.map(({ name, count, medianNs }) => ({
        label: kindLabel(name),
        tone: toneOf(name),
        note: `× ${count} · ${t("median", "中位数")} ${formatNs(medianNs)}`,
      })),
      ...(warmupCount > 0 ? [{ label: WARM_UP, tone: toneOf(null), note: String(warmupCount) }] : []),
    ];
    return { columns, slots, paths, entries };
  }, [steps, language]);

  function columnAt({ currentTarget, clientX }: MouseEvent): number {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    return Math.min(columns.length - 1, Math.max(0, Math.floor(((clientX - left) / width) * slots)));
  }
  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) setPointed(Math.min(columns.length - 1, Math.max(0, (pointed ?? -by) + by)));
    else if (event.key === "Enter" && step) onPick(step);
    else return;
    event.preventDefault();
  }

  const step: ShownStep | undefined = columns[pointed ?? -1];
  const reading =
    step &&
    `Step ${step.number} · ${say(step.kind === null ? WARM_UP : kindLabel(step.kind))} · ${formatNs(step.durationNs)}`;
  return (
    <div>
      <div
        class="strip"
        role="slider"
        tabIndex={0}
        aria-label={t("Steps by kind", "各 step 及其类型")}
        aria-valuenow={(step ?? columns[0]).number}
        aria-valuetext={reading}
        onPointerMove={(event) => setPointed(columnAt(event))}
        onPointerLeave={() => setPointed(null)}
        onClick={(event) => onPick(columns[columnAt(event)])}
        onKeyDown={onKeyDown}
      >
        <Stretched>
          {pointed !== null && <path class="solid tone-shaded" d={rectangle(pointed / slots, 0, 1 / slots, 1)} />}
          {paths}
        </Stretched>
      </div>
      <div class="strip-foot">
        <Legend entries={entries} />
        <span class="scripted">
          {reading ?? t("Click a step to see it in the timeline.", "单击某个 step，可在时间线中查看。")}
        </span>
      </div>
    </div>
  );
}
