import type { Json } from '../../../../platform/contract/json.ts';
import { UNNAMED_MARKER } from '../../../../platform/vault/contract/secrets.ts';
import { type MovedPart, valueText } from '../../../../ui/console/parts/edit.ts';
import type { InputAccess, InputOutline } from '../../contract/inputs.ts';
import { rulePartOf } from '../../contract/requests.ts';
import { inputName, isInside } from '../share/outline.ts';
import { type TextKey, t } from '../text.ts';

const termLabels: Record<string, TextKey> = {
  title: 'terms.title',
  description: 'terms.description',
  runsLimit: 'terms.runs',
  ratePerMinute: 'terms.rate',
  parallel: 'terms.parallel',
  askEachRun: 'terms.ask',
};

export function describeLinkPart(outline: InputOutline[], name: string, now: Json): MovedPart {
  const part = rulePartOf(name);
  if (!part) return { label: t(termLabels[name] as TextKey), now: valueText(now) };
  const input = outline.find(({ pointer }) => pointer === part.pointer);
  const label = input ? inputName(input) : part.pointer;
  if (part.field !== 'access') return { label: `${label} · ${t(`inputs.${part.field}`)}`, now: valueText(now) };
  return { label, now: now === null ? valueText(now) : accessText(now as InputAccess, input) };
}

function accessText(access: InputAccess, input: InputOutline | undefined): string {
  const { kind, ...details } = access;
  const name = t(`access.${kind}`);
  if (Object.keys(details).length === 0) return name;
  if (access.kind === 'range') return `${name} · ${access.min ?? ''}…${access.max ?? ''}`;
  if (access.kind !== 'fixed') return `${name} · ${valueText(details as Json)}`;
  return `${name} · ${input?.sensitivity === 'credential' ? UNNAMED_MARKER : JSON.stringify(access.value)}`;
}

/** The access to an input overrides that to the inputs inside it, and an item's overrides its list's. */
export function overridesAccess(changed: string, other: string): boolean {
  const [one, two] = [rulePartOf(changed), rulePartOf(other)];
  if (one?.field !== 'access' || two?.field !== 'access') return false;
  return isInside(one.pointer, two.pointer) || isInside(two.pointer, one.pointer);
}
