import { expect, test } from 'vitest';
import { startInProcess } from '../../../../test/support/in-process.ts';
import { registeredRoutes } from '../../../../test/support/routes.ts';
import { enrolPasskey } from '../../../../test/support/software-passkey.ts';
import { concealCredentials } from '../conceal.ts';

const PLANTED = 'hunter22-planted';
const service = await startInProcess();
/** By route, for each field that it declares as secret, a body that holds the credential there. `at` fills in its path. */
const samples = {};
const files = import.meta.glob('../../../features/*/test/credential-samples.ts', { eager: true, import: 'default' });
for (const samplesOf of Object.values(files)) Object.assign(samples, await samplesOf(service, PLANTED));
const { start } = await enrolPasskey(service);

const declared = (await registeredRoutes()).owner.flatMap(({ config: { route } = {} }) =>
  Object.keys(route?.secrets ?? {}).map((field) => [`${route.method} ${route.path}`, field, route]),
);

test.each(declared)('%s keeps a credential in "%s" off the signing page', async (line, field, { method, path }) => {
  const body = samples[line]?.[field];
  expect(String(JSON.stringify(body)), "Add it to the feature's test/credential-samples.ts.").toContain(PLANTED);
  const { link } = await start(method, samples[line].at ?? path, body);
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
