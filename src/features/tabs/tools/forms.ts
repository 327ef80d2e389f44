import { z } from 'zod';
import { textResult } from '../../../platform/calls/agent-tool.ts';
import type { FieldValue } from '../contract/commands.ts';
import { tabLimits } from '../contract/tabs.ts';
import {
  done,
  fields,
  isOnlyReference,
  notesOf,
  referenceMessage,
  type TabSecrets,
  type TabTool,
  tabTool,
} from './tab-tool.ts';

const { tabId, ref, summary } = fields;

export function formTools(secrets: TabSecrets): TabTool[] {
  return [
    tabTool({
      name: 'form_input',
      description:
        'Set a field: text, a number, true or false for a box, or the label of an option (a list for several). For a password field, name a stored secret instead: it is filled without your seeing it.',
      input: z
        .object({
          ...{ tabId, ref },
          value: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional(),
          secret: z.string().optional().describe('The name of a stored secret that is bound to this site'),
          action_summary: summary,
        })
        .refine(({ value, secret }) => (value === undefined) !== (secret === undefined), 'Give either value or secret.')
        .refine(({ value }) => !isOnlyReference(String(value)), referenceMessage),
      async run({ tabId, ref, value, secret, action_summary }, session) {
        const field = { tabId, ref, summary: action_summary };
        if (secret === undefined) return done(await session.ask('fill', { ...field, value: value as FieldValue }));
        const origin = await session.ask('secretSite', field);
        return done(
          await session.ask('fillSecret', {
            ...field,
            origin,
            value: await secrets.lendToSite(secret, origin, session),
          }),
        );
      },
    }),
    tabTool({
      name: 'javascript',
      description:
        "Run JavaScript in a page and get its last expression. At the owner's usual level it may only read, with no await.",
      input: z.object({ tabId, text: z.string(), action_summary: summary }),
      async run({ tabId, text, action_summary }, session) {
        const ran = await session.ask('script', { tabId, source: text, summary: action_summary });
        const over = ran.value.length - tabLimits.readCharacters;
        const cut = over > 0 ? [`(${over} more characters)`] : [];
        return textResult([ran.value.slice(0, tabLimits.readCharacters), ...cut, ...notesOf(ran)].join('\n'));
      },
    }),
  ];
}
