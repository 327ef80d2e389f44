import { Refusal } from '../../../../platform/contract/errors.ts';
import type { TabInfo } from '../../contract/commands.ts';
import { tabLimits } from '../../contract/tabs.ts';
import type { CommandsNamed, Gate } from '../gate.ts';
import { type Loan, siteOf } from '../loans.ts';
import { action, inTab, type Visit } from '../visit.ts';
import type { Recorder } from './recorder.ts';

type Names = 'list' | 'create' | 'close' | 'navigate' | 'resize' | 'answerDialog';

export function tabCommands(gate: Gate, recorder: Recorder): CommandsNamed<Names> {
  /** Asks no page, so a frozen one cannot hold it up. */
  async function describe({ tabId, owner }: Loan): Promise<TabInfo[]> {
    const tab = await chrome.tabs.get(tabId).catch(() => undefined);
    if (!tab) return [];
    const url = tab.url || tab.pendingUrl || 'about:blank';
    return [{ tabId, owner, ...(!gate.policy.forbids(url) && { url, title: tab.title }) }];
  }

  return {
    list: async (params) => (await Promise.all((await gate.loansOf(params)).map(describe))).flat(),

    async create({ agent, url }, signal) {
      const own = (await gate.loansOf({ agent })).filter(({ owner }) => owner === 'agent');
      gate.need('navigate');
      if (own.length >= tabLimits.tabsPerAgent)
        throw new Refusal('busy', `You have ${own.length} tabs open. Close one first.`);
      if (url) {
        gate.refuseForbidden(url);
        await gate.policy.consent({ agent, url, signal });
      }
      const tabId = await openBlankTab();
      await gate.loans.add({
        tabId,
        owner: 'agent',
        agent: { id: agent.id, name: agent.name },
        site: siteOf(url ?? ''),
      });
      const load = action(gate, ['navigate'], async (visit) => {
        // Again, so that an approval for one tab is spent on this one.
        if (url) await visit.consent(url).then(() => go(visit, url));
      });
      try {
        return { tabId, ...(await load({ agent, tabId }, signal)) };
      } catch (error) {
        await chrome.tabs.remove(tabId);
        throw error;
      }
    },

    async close(params) {
      const { tabId, owner } = await gate.loanOf(params);
      if (owner === 'user') gate.need('closeShared');
      // A page with unsaved work may ask first, and the browser then waits for the owner.
      const closed = chrome.tabs.remove(tabId).then(() => true);
      if (!(await Promise.race([closed, new Promise((resolve) => setTimeout(resolve, 5000))]))) {
        throw new Refusal('conflict', 'The page asks before it closes. handle_dialog answers it.');
      }
      await gate.loans.release(tabId);
    },

    navigate: action(gate, ['navigate'], async (visit, { url }) => {
      if (url === 'back' || url === 'forward') await traverse(visit, url);
      else {
        if (url !== 'about:blank') await visit.consent(url);
        await go(visit, url);
      }
      await recorder.capture(visit, 'navigate');
    }),

    resize: inTab(gate, [], async ({ tab: { id, debuggee } }, { width, height }) => {
      const { windowId, active } = await chrome.tabs.get(id);
      if (active) {
        await debuggee.send('Emulation.clearDeviceMetricsOverride');
        await chrome.windows.update(windowId, { width, height, state: 'normal' });
      } else {
        // A tab in the background would not follow its window, in which the owner is looking at something else.
        await debuggee.send('Emulation.setDeviceMetricsOverride', {
          width,
          height,
          deviceScaleFactor: 0,
          mobile: false,
        });
      }
    }),

    answerDialog: action(gate, [], async (visit, { accept, promptText }) => {
      const { debuggee } = visit.tab;
      const { dialog } = debuggee;
      if (!dialog) throw new Refusal('not_found', 'No dialog is open in this tab.');
      if (accept) {
        gate.need('act');
        await visit.consent(dialog.url);
      }
      if (debuggee.dialog !== dialog) throw new Refusal('conflict', 'The owner has answered that dialog.');
      await visit.perform(async () => {
        debuggee.dialog = undefined;
        await debuggee.sendRegardless('Page.handleJavaScriptDialog', {
          accept,
          promptText: promptText ?? dialog.defaultPrompt,
        });
      });
    }),
  };
}

async function openBlankTab(): Promise<number> {
  const url = 'about:blank';
  // On macOS the browser runs on with no window.
  const hasWindow = (await chrome.windows.getAll({ windowTypes: ['normal'] })).length > 0;
  const tab = hasWindow
    ? await chrome.tabs.create({ url, active: false })
    : (await chrome.windows.create({ url, focused: false }))?.tabs?.[0];
  return tab?.id as number;
}

function go(visit: Visit, url: string): Promise<void> {
  visit.gate.refuseForbidden(url);
  return visit.perform(async () => {
    const { errorText, isDownload } = await visit.tab.debuggee.send('Page.navigate', { url });
    if (isDownload) visit.notes.push('That address is a download, not a page.');
    else if (errorText) throw new Refusal('tool_unavailable', `The page did not load: ${errorText}.`);
  });
}

async function traverse(visit: Visit, direction: 'back' | 'forward'): Promise<void> {
  const { debuggee, activity } = visit.tab;
  const { entries, currentIndex } = await debuggee.send('Page.getNavigationHistory');
  const entry = entries[currentIndex + (direction === 'back' ? -1 : 1)];
  if (!entry) throw new Refusal('not_found', `This tab has no page to go ${direction} to.`);
  if (entry.url !== 'about:blank') await visit.consent(entry.url);
  await visit.perform(async () => {
    await debuggee.send('Page.navigateToHistoryEntry', { entryId: entry.id });
    await debuggee.until(tabLimits.loadSeconds, () => activity.navigated);
  });
}
