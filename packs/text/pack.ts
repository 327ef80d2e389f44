import type { Pack } from '../pack.ts';

const text = { type: 'string', title: 'Text', minLength: 1, maxLength: 1_000_000 };
const annotations = { readOnlyHint: true, openWorldHint: false };

export const textPack: Pack = {
  name: 'text',
  tools: [
    {
      name: 'text_cleanup',
      title: 'Text cleanup',
      description: 'Tidies pasted text: removes extra spaces and blank lines, and can change its case.',
      annotations,
      inputSchema: {
        type: 'object',
        properties: {
          text,
          mode: { type: 'string', title: 'Letter case', enum: ['keep', 'upper', 'lower'], default: 'keep' },
          preserve_lines: { type: 'boolean', title: 'Keep line breaks', default: true },
        },
        required: ['text'],
        additionalProperties: false,
      },
      outputSchema: {
        type: 'object',
        properties: { text: { type: 'string' }, characters: { type: 'integer' }, lines: { type: 'integer' } },
        required: ['text', 'characters', 'lines'],
      },
    },
    {
      name: 'reading_time',
      title: 'Reading time',
      description: 'Estimates how long a text takes to read, in any language.',
      annotations,
      inputSchema: {
        type: 'object',
        properties: {
          text,
          speed: {
            type: 'integer',
            title: 'Reading speed',
            description: 'Words a minute. In Chinese and Japanese, characters a minute.',
            minimum: 100,
            maximum: 1000,
            default: 300,
          },
        },
        required: ['text'],
        additionalProperties: false,
      },
      outputSchema: {
        type: 'object',
        properties: { units: { type: 'integer' }, seconds: { type: 'integer' } },
        required: ['units', 'seconds'],
      },
    },
  ],
};
