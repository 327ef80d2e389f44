import type { Loans } from '../loans.ts';
import type { ConnectionStatus } from '../pairing.ts';
import { loadMessages } from './messages.ts';

/** The toolbar button, which lends a tab, shows that it is lent, and takes it back. */
export function serveToolbar(loans: Loans): void {
  async function isPaired(): Promise<boolean> {
    const { connection } = await chrome.storage.session.get<{ connection?: ConnectionStatus }>('connection');
    return connection?.state !== 'unpaired';
  }

  async function mark(tabId: number): Promise<void> {
    const { t } = await loadMessages();
    const isLent = loans.get(tabId) !== undefined;
    // The tab may have closed.
    await Promise.allSettled([
      chrome.action.setBadgeText({ tabId, text: isLent ? '●' : '' }),
      chrome.action.setTitle({ tabId, title: t(isLent ? 'takeBack' : 'lend') }),
    ]);
  }

  chrome.action.onClicked.addListener(async ({ id }) => {
    const tabId = id as number;
    await loans.ready;
    if (loans.get(tabId)) await loans.release(tabId);
    else await ((await isPaired()) ? loans.share(tabId) : chrome.runtime.openOptionsPage());
  });
  chrome.runtime.onMessage.addListener(({ takeBack }: { takeBack?: number }) => {
    if (takeBack !== undefined) void loans.ready.then(() => loans.release(takeBack));
  });

  chrome.storage.session.onChanged.addListener(({ loans: change }) => {
    const idsIn = (list: unknown): number[] => ((list ?? []) as { tabId: number }[]).map(({ tabId }) => tabId);
    const [before, after] = [idsIn(change?.oldValue), idsIn(change?.newValue)];
    for (const tabId of [...before, ...after]) if (before.includes(tabId) !== after.includes(tabId)) void mark(tabId);
  });
  // The browser clears a tab's badge with each new page.
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId }) => {
    if (frameId === 0) void loans.ready.then(() => loans.get(tabId) && mark(tabId));
  });

  void chrome.action.setBadgeBackgroundColor({ color: '#4650d6' });
  void loadMessages().then(({ t }) => chrome.action.setTitle({ title: t('lend') }));
}
