import { messages, optional } from '../../../ui/i18n.ts';
import type english from '../locales/en/ledger.json';

export const t = messages<typeof english>('ledger');
const worded = optional(t);

/** An event is `noun.verb`. One that the catalog does not know keeps its recorded name. */
export function eventName(event: string): string {
  const [, nounId, verbId] = /^(.*)\.(.*)$/.exec(event) ?? [];
  const [noun, verb] = [worded(`noun.${nounId}`), worded(`verb.${verbId}`)];
  return noun && verb ? t('event', { noun, verb }) : event;
}

/** Any other actor chose its own name, which is quoted so that it cannot pass for one of ours. */
export function actorName(actor: string): string {
  return worded(`actor.${actor}`) ?? (actor && `“${actor}”`);
}
