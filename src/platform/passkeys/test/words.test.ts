import { expect, test, vi } from 'vitest';
import { Inbox } from '../../approvals/inbox.ts';
import approvalWords from '../../approvals/locales/en/approvals.json';
import routeWords from '../locales/en/passkeys.json';
import { registeredRoutes } from '../../../../test/support/routes.ts';

const addKind = vi.spyOn(Inbox.prototype, 'addKind');
const { owner } = await registeredRoutes();
const kinds = addKind.mock.calls.map(([{ name }]) => name);
/** A mark that does not look at the request always gives the same answer. */
const isNeverSigned = ({ method, config }) => method === 'GET' || (config?.loosens?.length === 0 && !config.loosens());
// Approving shows the request itself.
const signed = owner.filter((route) => !isNeverSigned(route) && route.url !== '/api/approvals/:id/approve');

test('each route that can need a signature has a heading in words, and no heading is left over', () => {
  const headings = Object.keys(routeWords).filter((key) => key.includes(' /api/'));
  expect(headings.sort()).toEqual(signed.map(({ method, url }) => `${method} ${url}`).sort());
});

test('a signed route says what its id stands for, and its heading gives any name in its path', () => {
  const isObscure = ({ method, url, config }) =>
    [...url.matchAll(/:(\w+)/g)].some(([, name]) =>
      name === 'id' ? !config?.describe : !routeWords[`${method} ${url}`]?.includes(`{${name}`),
    );
  expect(signed.filter(isObscure).map(({ url }) => url)).toEqual([]);
});

test('each kind of approval has a title', () => {
  expect(kinds).toContain('dry_run_apply');
  expect(kinds.filter((kind) => !approvalWords[`${kind}.title`])).toEqual([]);
});
