import { z } from 'zod';
import { dataResult, textResult } from '../../../platform/calls/agent-tool.ts';
import { fullAddress, withoutCredentials } from './addresses.ts';
import { done, fields, notesOf, type Session, type TabTool, tabTool } from './tab-tool.ts';

const { tabId, summary } = fields;

async function create(session: Session, url?: string) {
  const created = await session.ask('create', { url: url === 'about:blank' ? undefined : url });
  return dataResult({ tabId: created.tabId, notes: notesOf(created) });
}

export const tabTools: TabTool[] = [
  tabTool({
    name: 'tabs_context',
    description:
      "List the tabs that you may use in the owner's browser: those shared with you and those you opened. Call this first.",
    input: z.object({ createIfEmpty: z.boolean().optional() }),
    async run({ createIfEmpty }, session) {
      if (createIfEmpty && (await session.ask('list', {})).length === 0) await create(session);
      const tabs = await session.ask('list', {});
      return dataResult({ tabs: tabs.map((tab) => ({ ...tab, url: tab.url && withoutCredentials(tab.url) })) });
    },
  }),
  tabTool({
    name: 'tabs_create',
    description: 'Open a tab of your own, in the background.',
    input: z.object({ url: z.string().optional() }),
    run: ({ url }, session) => create(session, url ? fullAddress(url) : undefined),
  }),
  tabTool({
    name: 'tabs_close',
    description: 'Close a tab.',
    input: z.object({ tabId }),
    run: (input, session) => session.ask('close', input).then(() => textResult('Closed.')),
  }),
  tabTool({
    name: 'navigate',
    description:
      'Load an address, or go "back" or "forward", and wait for the page. Without tabId it uses your newest tab, or opens one.',
    input: z.object({ url: z.string(), tabId: tabId.optional() }),
    async run(input, session) {
      const isStep = input.url === 'back' || input.url === 'forward';
      const url = isStep ? input.url : fullAddress(input.url);
      const tabId = input.tabId ?? (await session.ask('list', {})).findLast(({ owner }) => owner === 'agent')?.tabId;
      if (tabId === undefined) return create(session, isStep ? undefined : url);
      return dataResult({ tabId, notes: notesOf(await session.ask('navigate', { tabId, url })) });
    },
  }),
  tabTool({
    name: 'handle_dialog',
    description: 'Accept or dismiss the alert, confirm or prompt dialog that is open in a tab.',
    input: z.object({ tabId, accept: z.boolean(), promptText: z.string().optional(), action_summary: summary }),
    run: ({ action_summary, ...input }, session) =>
      session.ask('answerDialog', { ...input, summary: action_summary }).then(done),
  }),
  tabTool({
    name: 'resize_window',
    description: "Resize a tab's window, or only its viewport if the tab is in the background.",
    input: z.object({ tabId, width: z.int().min(200).max(8000), height: z.int().min(200).max(8000) }),
    run: (input, session) => session.ask('resize', input).then(() => textResult('Resized.')),
  }),
];
