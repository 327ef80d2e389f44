import { join } from 'node:path';
import { guestOf, root } from '../../../../../test/support/service.ts';
import { Refusal } from '../../../../platform/contract/errors.ts';
import { runFileScheme } from '../../../../platform/contract/tool-data.ts';

export const fileServer = [process.execPath, join(root, 'src/features/links/test/inputs/file-server.mjs')];

/** The holder of a link, who can also send and fetch files. */
export function fileGuestOf(url) {
  const guest = guestOf(url);
  const headers = { authorization: `Bearer ${guest.token}` };
  return {
    ...guest,
    async upload(pointer, name, body) {
      const address = `${guest.base}/uploads?${new URLSearchParams({ pointer, name })}`;
      const response = await fetch(address, { method: 'POST', headers, body, duplex: 'half' });
      const reply = await response.json();
      if (!response.ok) throw Refusal.fromBody(reply);
      return reply.id;
    },
    download: (run, { uri }) =>
      fetch(`${guest.base}/runs/${run.id}/files/${uri.replace(runFileScheme, '')}`, { headers }),
  };
}
