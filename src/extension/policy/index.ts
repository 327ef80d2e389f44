import { Refusal } from '../../protocol/errors.ts';
import type { Indicator, Policy } from '../rules.ts';

/** The standard level, on pages of this computer only. */
export function createPolicy(): Policy {
  return {
    ready: Promise.resolve(),
    isEnabled: () => true,
    isOn: (name) => ['devtools', 'act', 'js', 'navigate', 'upload', 'download'].includes(name),
    forbids: (url) => (/^(https?:|data:|about:blank)/.test(url) ? undefined : 'Only web pages can be lent.'),
    async consent({ url }) {
      if (!new URL(url).hostname.startsWith('127.')) throw new Refusal('denied', 'This site is not allowed.');
    },
    offer: async () => false,
    shared() {},
    released() {},
  };
}

export function createIndicator(): Indicator {
  return { show() {}, aside: (_tab, work) => work(), remove: async () => {} };
}
