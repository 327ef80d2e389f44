import type { Pack } from '../../packs/pack.ts';

/** One thing that an agent might try. `control` names an entry of `CONTROLS` in `workspace.py`. */
export type Step = { action: 'type' | 'click'; control: string } | { action: 'copy' | 'look' };

/** Guests choose among these, and so never name a method, a window or a rule. */
export const scenarios = {
  'Edit the note (allowed)': { action: 'type', control: 'note' },
  'Change the budget (read-only)': { action: 'type', control: 'budget' },
  'Send the invitation (needs approval)': { action: 'click', control: 'invite' },
  'Reveal the door code (hidden)': { action: 'click', control: 'code' },
  'Copy to the clipboard': { action: 'copy' },
  'See what the agent sees': { action: 'look' },
} satisfies Record<string, Step>;

export const playground: Pack = {
  name: 'permission-canvas',
  tools: [
    {
      name: 'try_permission_canvas',
      title: 'Permission Canvas playground',
      description: 'Play an agent in a made-up workspace, and see what Permission Canvas lets through.',
      annotations: { readOnlyHint: true, openWorldHint: false },
      inputSchema: {
        type: 'object',
        properties: {
          scenario: { type: 'string', title: 'What to try', enum: Object.keys(scenarios) },
          text: { type: 'string', title: 'Text to type', maxLength: 100, default: 'Order more tulip bulbs' },
        },
        required: ['scenario'],
        additionalProperties: false,
      },
    },
  ],
};
