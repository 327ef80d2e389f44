import { expect, test } from 'vitest';
import { hasFeatures } from '../../../../test/support/features.ts';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { mockServer, mockTool } from '../../../../test/support/mock-server.ts';
import { registeredRoutes } from '../../../../test/support/routes.ts';
import { tempFolder } from '../../../../test/support/service.ts';
import { enrolPasskey } from '../../../../test/support/software-passkey.ts';
import { sharing } from '../../../features/links/test/sharing.ts';
import { concealCredentials } from '../conceal.ts';

const PLANTED = 'hunter22-planted';
const service = sharing(await startInProcess());
const root = tempFolder();
if (hasFeatures('secrets')) await service.owner('PUT', '/secrets/TOKEN', { value: 'the first value' });
const dryRun =
  hasFeatures('dry-runs') && (await service.owner('POST', '/ghost', { root, copy: true, unconfined: true }));
const inputSchema = { type: 'object', properties: { api_key: { type: 'string' } } };
await service.connect('mock', ...mockServer([mockTool('echo', { inputSchema })]).command);
const fixing = (value) => ({ '/api_key': { access: { kind: 'fixed', value } } });
const newLink = { toolId: 'mock/echo', localOnly: true, inputs: fixing(PLANTED) };
const madeLink = await service.owner('POST', '/links', { ...newLink, inputs: fixing('the first key') });
const { start } = await enrolPasskey(service);

const shop = { name: 'shop', command: 'shop' };
const site = { name: 'shop', url: 'https://shop.invalid/' };
/** For each field that a route declares as secret, a body that holds the credential there. */
const samples = {
  'POST /servers': {
    command: { ...shop, command: `shop?token=${PLANTED}` },
    args: { ...shop, args: ['--password', PLANTED] },
    commandLine: { name: 'shop', commandLine: `API_KEY=${PLANTED} shop --token ${PLANTED}` },
    env: { ...shop, env: { API_KEY: PLANTED } },
    url: { ...site, url: `https://shop.invalid/?api_key=${PLANTED}` },
    headers: { ...site, headers: { Cookie: PLANTED } },
    oauth: { ...site, oauth: { clientSecret: PLANTED, unattended: { issuer: site.url, privateKey: PLANTED } } },
  },
  'POST /servers/:name/values': { values: { values: { PLAIN_NAME: PLANTED } } },
  'POST /links': { inputs: newLink },
  'POST /links/named': { inputs: { ...newLink, holders: ['first', 'second'] } },
  'PATCH /links/:id': { inputs: { inputs: fixing(PLANTED) }, ruleChanges: { ruleChanges: fixing(PLANTED) } },
  'PUT /reach/settings': {
    key: { via: 'relay', url: 'https://relay.invalid', key: PLANTED },
    url: { via: 'relay', url: `https://me:${PLANTED}@relay.invalid` },
    origin: { via: 'origin', origin: `https://me:${PLANTED}@home.invalid` },
  },
  'PATCH /images': { key: { key: PLANTED } },
  'PUT /secrets/:name': { value: { value: PLANTED } },
  'PATCH /bell': { webhook: { webhook: `https://hooks.invalid/${PLANTED}` } },
  'POST /ghost': { testCommand: { root, unconfined: true, testCommand: `TOKEN=${PLANTED} npm test` } },
  'POST /ghost/:id/verify': { command: { approve: `TOKEN=${PLANTED} npm test` } },
};
const paths = {
  'PATCH /links/:id': `/links/${madeLink.id}`,
  'PUT /secrets/:name': '/secrets/TOKEN',
  'POST /ghost/:id/verify': `/ghost/${dryRun.id}/verify`,
};

const declared = (await registeredRoutes()).owner.flatMap(({ config: { route } = {} }) =>
  Object.keys(route?.secrets ?? {}).map((field) => [`${route.method} ${route.path}`, field, route]),
);

test.each(declared)('%s keeps a credential in "%s" off the signing page', async (line, field, { method, path }) => {
  const body = samples[line]?.[field];
  expect(JSON.stringify(body), 'Add a sample for this field.').toContain(PLANTED);
  const { link } = await start(method, paths[line] ?? path.replace(':name', 'shop'), body);
  const shown = await link('GET', '/request');
  expect(JSON.stringify(shown.subject.entries[field])).toContain('••••••');
  expect(JSON.stringify([shown, await link('POST', '/challenge'), await link('POST', '/denial')])).not.toContain(
    PLANTED,
  );
});

test('text that no route declares still loses what is named as a credential, and earlier values are left out', () => {
  const request = { note: `see https://me:${PLANTED}@a.invalid/?token=${PLANTED}`, seen: { key: PLANTED } };
  expect(concealCredentials(request)).toEqual({ note: 'see https://me:••••••@a.invalid/?token=••••••' });
});
