import { messageOf, Refusal, type RefusalCode } from '../../../platform/contract/errors.ts';
import { gather } from '../plug-ins.tsx';
import { type TextKey, t } from '../text.ts';

const summaries: Partial<Record<RefusalCode, TextKey>> = {
  invalid_request: 'refusal.invalid',
  invalid_input: 'refusal.invalid',
  unauthorized: 'refusal.unauthorized',
  not_shareable: 'refusal.not_shareable',
  unknown_link: 'refusal.not_found',
  not_found: 'refusal.not_found',
  tool_changed: 'refusal.tool_changed',
  confirmation_required: 'refusal.tool_changed',
  closed: 'refusal.closed',
  expired: 'refusal.expired',
  too_large: 'refusal.too_large',
  tool_unavailable: 'refusal.tool_unavailable',
  bad_signature: 'refusal.bad_signature',
  paused: 'refusal.paused',
  internal: 'refusal.internal',
};

const needsNoDetail: RefusalCode[] = [
  'unauthorized',
  'confirmation_required',
  'closed',
  'expired',
  'paused',
  'internal',
];

/** A failure in the reader's language, with the service's own English where that names the cause. */
export function explain(error: unknown): { summary: string; detail?: string } {
  // `fetch` rejects with a TypeError when nothing answers.
  if (error instanceof TypeError) return { summary: t('refusal.no_answer') };
  if (!(error instanceof Refusal)) return { summary: t('refusal.other'), detail: messageOf(error) };
  const [own] = gather((plugIn) => plugIn.explain?.(error));
  if (own) return { summary: own };
  const summary = t(summaries[error.code] ?? 'refusal.other');
  return needsNoDetail.includes(error.code) ? { summary } : { summary, detail: error.message };
}
