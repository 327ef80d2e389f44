import type { Tool } from '@modelcontextprotocol/server';
import type { Pack } from '../pack.ts';
import { recipes } from './recipes.ts';

/** Where, and on whose account, images are made. */
export interface Provider {
  key: string;
  address: string;
  model: string;
}

const inputSchema: Tool['inputSchema'] = {
  type: 'object',
  properties: {
    subject: {
      type: 'string',
      title: 'Character',
      description: 'For example: a sleepy otter in a yellow raincoat.',
      minLength: 2,
      maxLength: 400,
      pattern: '\\S',
    },
    style_notes: { type: 'string', title: 'Style notes', description: 'Colours, mood or setting.', maxLength: 300 },
  },
  required: ['subject'],
  additionalProperties: false,
};

export const imagesPack: Pack = {
  name: 'images',
  ceiling: 'generation',
  missingSetup: () => 'Images are off. Give an OpenAI key in Settings, or run "sharelet images on".',
  tools: Object.entries(recipes).map(([name, { title, description }]) => ({
    name,
    title,
    description,
    // Not read-only, since each run spends the owner's money.
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true },
    inputSchema,
  })),
};

/** How the service hands the provider to the pack. The names are ours, so `OPENAI_API_KEY` is never picked up. */
export function environmentOf({ key, address, model }: Provider): Record<string, string> {
  return { SHARELET_PACK_KEY: key, SHARELET_PACK_ADDRESS: address, SHARELET_PACK_MODEL: model };
}

export function providerIn(environment: NodeJS.ProcessEnv): Provider {
  const { SHARELET_PACK_KEY: key, SHARELET_PACK_ADDRESS: address, SHARELET_PACK_MODEL: model } = environment;
  if (!key || !address || !model) throw new Error('Images are off until the owner gives Sharelet an OpenAI key.');
  return { key, address, model };
}
