import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { mockServer } from '../support/mock-server.ts';
import { guestOf, startService } from '../support/service.ts';
import { filesHolding } from '../support/tally.ts';

test('errors that the first release stored whole are removed, and later ones stay', async () => {
  let service = await startService();
  await service.connect('shop', ...mockServer(['fail']).command);
  const { id } = await service.share('shop/fail', { localOnly: true });
  const fail = async () => guestOf((await service.owner('GET', `/links/${id}`)).url).run({ message: 'Ottilie' });
  const errors = async () => (await service.owner('GET', '/runs')).map(({ errorDetail }) => errorDetail);
  await fail();
  await service.stop();
  const db = new Database(service.paths.database);
  db.exec("UPDATE results SET owner_detail = 'No customer Ottilie'");
  db.exec("DELETE FROM settings WHERE name = 'stored-errors-are-redacted'");
  db.close();

  service = await service.restart();
  expect(filesHolding(service.dataDir, 'No customer Ottilie')).toEqual([]);
  await fail();
  service = await service.restart();
  expect(await errors()).toEqual([expect.stringContaining('[input]'), expect.stringContaining('is not kept')]);
});
