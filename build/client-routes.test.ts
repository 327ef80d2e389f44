import { expect, test } from 'vitest';
import { forCallers } from './client-routes.ts';

test("a caller's copy of the routes keeps methods, paths and topics, and drops the imports of all else", async () => {
  const copy = await forCallers(`import { z } from 'zod';
import { route, typed } from './route.ts';
import { nameSchema } from '../schemas.ts';
import { SHARED_TOPICS, prefix } from './constants.ts';
export const notes = {
  list: route('GET', \`\${prefix}/ü\`, { query: z.object({ topics: z.string() }), reply: typed<string[]>(), topics: SHARED_TOPICS }),
  add: route('POST', '/notes', { body: nameSchema, reply: typed<object>(), sentence: 'sign.note' }),
};`);
  expect(copy.match(/(?<=from ").*(?=")/g)).toEqual(['./route.ts', './constants.ts']);
  expect(copy.replace(/\s/g, '')).toContain('/ü`,{topics:SHARED_TOPICS}),add:route("POST","/notes",{})');
});
