import { ruleLimits } from '../../contract/rules.ts';
import { type DrawnIndicator, drawIndicator } from './indicator-page.ts';
import { loadMessages } from './messages.ts';
import { type IndicatedTab, type Indicator, indicatorTag, stopBinding } from './types.ts';

/** Long enough to last while a model thinks between two calls. */
const IDLE_MILLISECONDS = 30_000;

export function createIndicator(): Indicator {
  const settings = JSON.stringify({ tag: indicatorTag, stopBinding, idleMilliseconds: IDLE_MILLISECONDS });
  let messages = loadMessages();
  chrome.storage.local.onChanged.addListener(({ language }) => {
    if (language) messages = loadMessages();
  });

  /** The page may be gone or held by a dialog, and the work does not depend on the drawing. */
  async function tell<Method extends keyof DrawnIndicator>(
    tab: IndicatedTab,
    method: Method,
    ...values: Parameters<DrawnIndicator[Method]>
  ): Promise<void> {
    const drawn = `(globalThis.shareletIndicator ??= (${drawIndicator})(${settings}))`;
    await tab.evaluate(`${drawn}.${method}(...${JSON.stringify(values)})`).catch(() => {});
  }

  return {
    async show(tab, agent, summary) {
      const { t, language } = await messages;
      await tell(tab, 'show', {
        language,
        title: t('working', { agent: agent.name }),
        summary: summary?.slice(0, ruleLimits.summaryCharacters) ?? '',
        stop: t('stop'),
      });
    },
    async aside(tab, work) {
      await tell(tab, 'stepAside', true);
      try {
        return await work();
      } finally {
        void tell(tab, 'stepAside', false);
      }
    },
    remove: (tab) => tell(tab, 'remove'),
  };
}
