import type { ReachProblem } from '../../../platform/address/contract/reach.ts';
import { messages } from '../../../ui/i18n.ts';
import type english from '../locales/en/reach.json';

export const t = messages<typeof english>('reach');

/** Why this computer cannot be reached, in the reader's language. */
export function problemText({ code }: ReachProblem): string {
  return t(`problem.${code}`);
}
