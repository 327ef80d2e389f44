import { expect, test, vi } from 'vitest';
import { messagesIn } from '../../../../build/catalogs.ts';
import { hasFeatures } from '../../../../test/support/features.ts';
import { registeredRoutes } from '../../../../test/support/routes.ts';
import { Inbox } from '../../approvals/inbox.ts';

const words = messagesIn('en').approvals;
const sentenceOf = ({ method, url, config }) => config?.route?.sentence ?? `${method} ${url}`;
const addKind = vi.spyOn(Inbox.prototype, 'addKind');
const { owner } = await registeredRoutes();
const kinds = addKind.mock.calls.map(([{ name }]) => name);
/** A mark that does not look at the request always gives the same answer. */
const isNeverSigned = ({ method, config }) => method === 'GET' || (config?.loosens?.length === 0 && !config.loosens());
// Approving shows the request itself.
const signed = owner.filter((route) => !isNeverSigned(route) && route.url !== '/api/approvals/:id/approve');

test('each route that can need a signature has a heading in words, and no heading is left over', () => {
  const headings = Object.keys(words).filter((key) => key.includes(' /api/') || key.startsWith('sign.'));
  expect(headings.sort()).toEqual([...new Set(signed.map(sentenceOf))].sort());
});

test('a signed route says what its id stands for, and its heading gives any name in its path', () => {
  const isObscure = ({ method, url, config }) =>
    [...url.matchAll(/:(\w+)/g)].some(([, name]) =>
      name === 'id' ? !config?.describe : !words[sentenceOf({ method, url, config })]?.includes(`{${name}`),
    );
  expect(signed.filter(isObscure).map(({ url }) => url)).toEqual([]);
});

test('each kind of approval has a title', () => {
  expect(kinds).not.toEqual([]);
  if (hasFeatures('dry-runs')) expect(kinds).toContain('dry_run_apply');
  expect(kinds.filter((kind) => !words[`${kind}.title`])).toEqual([]);
});
