import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { defineFeature } from '../../definition.ts';
import { LOANS_SHOWN } from '../contract/overview.ts';

const books = Array.from({ length: LOANS_SHOWN + 1 }, (_, index) => ({ name: `Book ${index}`, page: ['library'] }));
const overdue = { problem: 'A book is overdue.', remedy: 'Ask for it.' };
const library = defineFeature({
  name: 'library',
  isInUse: () => true,
  load: async () => ({
    createFeature: () => ({
      loans: () => ({ kind: 'book', heading: 'Books', count: books.length, newest: books }),
      findings: () => [overdue],
    }),
  }),
});
const service = await startInProcess({ features: [library] });

test('the overview lists the newest loans of a kind that the platform has never heard of', async () => {
  expect(await service.owner('GET', '/overview')).toMatchObject({
    paused: false,
    loans: [{ kind: 'book', count: LOANS_SHOWN + 1, newest: books.slice(0, LOANS_SHOWN) }],
  });
});

test("the pause outlasts a restart, and is a finding beside the features' own", async () => {
  await service.owner('PUT', '/pause', { paused: true });
  const { owner } = await service.restart();
  expect(await owner('GET', '/pause')).toEqual({ paused: true });
  expect(await owner('GET', '/findings')).toMatchObject([overdue, { problem: 'Every loan is paused.' }]);
});
