import { z } from 'zod';
import { textResult } from '../../../platform/calls/agent-tool.ts';
import { messageOf, Refusal } from '../../../platform/contract/errors.ts';
import { tabLimits } from '../contract/tabs.ts';
import { withoutCredentials } from './addresses.ts';
import { fields, type TabTool, tabTool } from './tab-tool.ts';

const LINE_CHARACTERS = 2000;

const common = {
  tabId: fields.tabId,
  clear: z.boolean().optional().describe('Empty the log after reading'),
  limit: z.int().min(1).max(tabLimits.logEntries).default(100),
};

/** The newest lines that fit. */
function newest(lines: string[], limit: number) {
  let room = tabLimits.readCharacters;
  const cut = lines
    .slice(-limit)
    .map((line) => (line.length > LINE_CHARACTERS ? `${line.slice(0, LINE_CHARACTERS)}…` : line));
  const overflows = (line: string): boolean => {
    room -= line.length + 1;
    return room < 0;
  };
  const kept = cut.slice(cut.findLastIndex(overflows) + 1);
  const earlier = kept.length < lines.length ? [`(${lines.length - kept.length} earlier entries)`] : [];
  return textResult([...earlier, ...kept].join('\n') || 'No entries. The log starts when you first use the tab.');
}

/** RE2 takes linear time, whatever the pattern. */
async function matcherOf(pattern: string): Promise<(text: string) => boolean> {
  const { RE2JS } = await import('re2js');
  try {
    const compiled = RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE);
    return (text) => compiled.matcher(text).find();
  } catch (error) {
    throw new Refusal('invalid_input', `The pattern is not valid: ${messageOf(error)}`);
  }
}

export const logTools: TabTool[] = [
  tabTool({
    name: 'read_console_messages',
    description: "Read a tab's console messages and uncaught errors.",
    input: z.object({
      ...common,
      pattern: z.string().max(1000).optional().describe('A regular expression'),
      onlyErrors: z.boolean().optional(),
    }),
    readOnly: true,
    async run({ tabId, clear, limit, pattern, onlyErrors }, session) {
      const matches = pattern ? await matcherOf(pattern) : () => true;
      const entries = await session.ask('logs', { tabId, log: 'console', clear });
      const wanted = entries.filter(
        ({ kind, text }) => (!onlyErrors || kind === 'error' || kind === 'assert') && matches(text),
      );
      return newest(
        wanted.map(({ kind, text }) => `${kind}: ${text}`),
        limit,
      );
    },
  }),
  tabTool({
    name: 'read_network_requests',
    description: "List a tab's requests: method, address and status, without headers or bodies.",
    input: z.object({ ...common, urlPattern: z.string().optional().describe('Text that the address contains') }),
    readOnly: true,
    async run({ tabId, clear, limit, urlPattern = '' }, session) {
      const entries = await session.ask('logs', { tabId, log: 'network', clear });
      const wanted = entries
        .map((entry) => ({ ...entry, text: withoutCredentials(entry.text) }))
        .filter(({ text }) => text.includes(urlPattern));
      return newest(
        wanted.map(({ kind, text, outcome = 'pending' }) => `${kind} ${text} ${outcome}`),
        limit,
      );
    },
  }),
];
