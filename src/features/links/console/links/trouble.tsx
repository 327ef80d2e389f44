import type { JSX } from 'preact';
import { hrefOf } from '../../../../ui/console/route.ts';
import { BlockedNotice } from '../../../servers/console/confinement/blocked.tsx';
import { HoldNotice } from '../../../servers/console/confinement/hold.tsx';
import { serverOf } from '../../../servers/console/confinement/server.ts';
import { t } from '../../../servers/console/confinement/text.ts';
import type { ServerView } from '../../../servers/contract/servers.ts';
import type { Link } from '../../contract/links.ts';
import { t as shared } from '../text.ts';

interface Props {
  link: Link;
  server?: ServerView;
}

/** The server's own account of it, if the link's server has failed while confined. */
export function confinedFailure({ link, server }: Props): string | undefined {
  return link.reach?.kind === 'confined' && server?.state === 'failed' ? server.problem : undefined;
}

/** How confinement stands in the way of a link: a hold, a failed server, and what was blocked. */
export function LinkTrouble({ link, server }: Props): JSX.Element {
  const failure = confinedFailure({ link, server });
  return (
    <>
      {link.confinementHold && <HoldNotice server={serverOf(link.toolId)} hold={link.confinementHold} />}
      {failure !== undefined && (
        <div class="notice bad confinement-notice" role="alert">
          <p>
            {t('failed')} <a href={hrefOf('servers')}>{shared('nav.servers')}</a>
          </p>
          <p class="problem" dir="auto">
            {failure}
          </p>
        </div>
      )}
      {server && <BlockedNotice server={server} />}
    </>
  );
}
