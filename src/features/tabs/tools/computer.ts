import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { textResult } from '../../../platform/calls/agent-tool.ts';
import { Refusal } from '../../../platform/contract/errors.ts';
import type { Region } from '../contract/commands.ts';
import type { Pictures } from './pictures.ts';
import { done, fields, isOnlyReference, referenceMessage, type TabTool, tabTool, targetOf } from './tab-tool.ts';

const TICK_PIXELS = 100;
const clicks = { left_click: 1, right_click: 1, double_click: 2, triple_click: 3 };
const directions = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;

/** What each action cannot do without, beside a ref or a coordinate. */
const needs = {
  left_click_drag: 'start_coordinate',
  type: 'text',
  key: 'text',
  scroll_to: 'ref',
  zoom: 'region',
} as const;
const aimed = new Set([...Object.keys(clicks), 'hover', 'left_click_drag']);

const input = z
  .object({
    tabId: fields.tabId,
    action: z.enum([
      ...(['left_click', 'right_click', 'double_click', 'triple_click', 'hover', 'left_click_drag'] as const),
      ...(['type', 'key', 'scroll', 'scroll_to', 'screenshot', 'zoom', 'wait'] as const),
    ]),
    ref: fields.ref.optional(),
    coordinate: fields.point.optional().describe('[x, y] in CSS pixels of the viewport, where there is no ref'),
    start_coordinate: fields.point.optional(),
    text: z
      .string()
      .min(1)
      .max(100_000)
      .optional()
      .describe('For type, the text. For key, keys parted by spaces: "ctrl+a Backspace"'),
    scroll_direction: z.enum(['up', 'down', 'left', 'right']).default('down'),
    scroll_amount: z.number().min(0).max(100).default(3).describe(`In steps of ${TICK_PIXELS} pixels`),
    duration: z.number().min(0).max(10).default(1).describe('Seconds to wait'),
    region: z.array(z.number().min(0)).length(4).optional().describe('[left, top, right, bottom] to zoom into'),
    repeat: z.int().min(1).max(100).default(1),
    modifiers: z.string().optional().describe('Held during a click: "ctrl+shift"'),
    scale: z.number().min(0.1).max(1).default(1),
    action_summary: fields.summary,
  })
  .superRefine((given, context) => {
    const needed = needs[given.action as keyof typeof needs];
    if (needed && !given[needed]) context.addIssue(`${given.action} needs ${needed}.`);
    if (isOnlyReference(given.text ?? '')) context.addIssue(referenceMessage);
    if (aimed.has(given.action) && !given.ref && !given.coordinate)
      context.addIssue(`${given.action} needs a ref or a coordinate.`);
  });

export function computerTool(pictures: Pictures): TabTool {
  return tabTool({
    name: 'computer',
    description:
      'Use the mouse and keyboard in a tab, or take a screenshot. Prefer refs from read_page or find. Keys go to ref if given, else to the focus.',
    input,
    async run(given, session) {
      const { action, ref, text = '', scale } = given;
      const tab = { tabId: given.tabId, summary: given.action_summary };
      switch (action) {
        case 'hover':
          return done(await session.ask('hover', { ...tab, target: targetOf(given) }));
        case 'left_click_drag':
          return done(
            await session.ask('drag', {
              ...tab,
              from: given.start_coordinate as [number, number],
              target: targetOf(given),
            }),
          );
        case 'type':
          return done(await session.ask('type', { ...tab, text, ref }));
        case 'key': {
          const keys = text.match(/\S+/g) ?? ['space'];
          if (keys.length * given.repeat > 1000) throw new Refusal('too_large', 'One call presses 1000 keys at most.');
          return done(await session.ask('press', { ...tab, keys: Array(given.repeat).fill(keys).flat(), ref }));
        }
        case 'scroll': {
          const [x, y] = directions[given.scroll_direction];
          const pixels = given.scroll_amount * TICK_PIXELS;
          const target = ref || given.coordinate ? targetOf(given) : undefined;
          return done(await session.ask('scroll', { ...tab, target, by: [x * pixels, y * pixels] }));
        }
        case 'scroll_to':
          return done(await session.ask('scrollTo', { ...tab, ref: ref as string }));
        case 'screenshot':
        case 'zoom': {
          const region = action === 'zoom' ? (given.region as Region) : undefined;
          const { data, width, height } = await session.ask('screenshot', { ...tab, scale, region });
          const hint = !region && scale < 1 ? ` Divide its coordinates by ${scale}.` : '';
          return pictures.show(
            session.agent,
            { name: 'screenshot.jpg', mimeType: 'image/jpeg', data },
            `${width} by ${height} pixels.${hint}`,
          );
        }
        case 'wait':
          await session.ask('list', {});
          await sleep(given.duration * 1000);
          return textResult('Waited.');
        default: {
          const button = action === 'right_click' ? 'right' : 'left';
          return done(
            await session.ask('click', {
              ...tab,
              target: targetOf(given),
              button,
              count: clicks[action],
              modifiers: given.modifiers || undefined,
            }),
          );
        }
      }
    },
  });
}
