import { availableParallelism, cpus, totalmem, type } from 'node:os';
import type { Figure } from './measure.ts';

type Row = ReturnType<typeof scored>;

/** Adds the ratio, which is above 1 where Sharelet is ahead, and whether the aim is met. */
export function scored({ name, ours, unit, peer = null, target = null, limit = null }: Figure) {
  const ratio = peer === null ? null : unit.endsWith('/s') ? ours / peer : peer / ours;
  const hasAim = target !== null || limit !== null;
  const met = hasAim ? (target === null || ratio >= target) && (limit === null || ours <= limit) : null;
  return { name, ours, peer, unit, ratio, target, limit, met };
}

export function markdown(rows: Row[], quick: boolean): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return [
    `${availableParallelism()} cores (${cpus()[0].model}), ${memory}, ${type()}, Node.js ${process.versions.node}.`,
    ...(quick ? ['A quick run: it shows that the benchmarks work, and its figures mean little.'] : []),
    '',
    '| Work | Sharelet | Peer | Ratio | Target | Met |',
    '|---|--:|--:|--:|---|---|',
    ...rows.map((row) => `| ${cells(row).join(' | ')} |`),
  ].join('\n');
}

function cells({ name, ours, peer, unit, ratio, target, limit, met }: Row): string[] {
  const shown = (value: number | null, suffix: string): string =>
    value === null ? '' : value.toLocaleString('en', { maximumSignificantDigits: 3 }) + suffix;
  const aims = [shown(target, '×'), limit === null ? '' : `at most ${shown(limit, ` ${unit}`)}`];
  return [
    name,
    shown(ours, ` ${unit}`),
    shown(peer, ` ${unit}`),
    shown(ratio, '×'),
    aims.filter(Boolean).join(', '),
    met === null ? '' : met ? 'yes' : 'no',
  ];
}
