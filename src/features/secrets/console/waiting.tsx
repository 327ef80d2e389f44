import type { JSX } from 'preact';
import { LOANS_SHOWN } from '../../../platform/overview/contract/overview.ts';
import { useLive } from '../../../ui/console/live.ts';
import { now } from '../../../ui/console/parts/time.tsx';
import { hrefOf } from '../../../ui/console/route.ts';
import { requestRoutes } from '../contract/routes.ts';
import { entryText } from '../entry-page/secret-field.tsx';

/** Agents' open requests for a secret, as items of the Overview's list. */
export function WaitingRequests(): JSX.Element {
  const open = useLive(requestRoutes.list).data?.open.filter(({ expiresAt }) => expiresAt > now()) ?? [];
  return (
    <>
      {open.slice(0, LOANS_SHOWN).map(({ url, agent, name }) => (
        <li key={url}>
          <a href={hrefOf('secrets')}>{entryText('title', { agent: `\u2068${agent}\u2069`, name })}</a>
        </li>
      ))}
    </>
  );
}
