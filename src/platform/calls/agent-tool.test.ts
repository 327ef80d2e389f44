import { expect, test } from 'vitest';
import { z } from 'zod';
import { agentTool } from './agent-tool.ts';

test('a record at any depth is described without propertyNames, which Gemini rejects', () => {
  const input = z.object({ steps: z.array(z.object({ headers: z.record(z.string(), z.string()) })) });
  const { inputSchema } = agentTool({ name: 'fetch', description: '', input, run() {} }).definition();
  expect(inputSchema.properties.steps.items.properties.headers).toEqual({
    type: 'object',
    additionalProperties: { type: 'string' },
  });
});
