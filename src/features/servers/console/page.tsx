import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useLive } from '../../../ui/console/live.ts';
import { PageHeader } from '../../../ui/console/parts/page-header.tsx';
import { EmptyState, Loaded } from '../../../ui/console/parts/states.tsx';
import { configs, servers } from '../contract/routes.ts';
import type { ServerView } from '../contract/servers.ts';
import { ConfigServers } from './config-servers.tsx';
import { ConnectDialog } from './connect-dialog.tsx';
import { ServerRow } from './server-row.tsx';
import { shared, t } from './text.ts';
import './servers.css';

export function ServersPage(): JSX.Element {
  const live = useLive(servers.list);
  const found = useLive(configs.find);
  const [isConnecting, setIsConnecting] = useState(false);
  const names = live.data?.map(({ name }) => name) ?? [];
  return (
    <>
      <PageHeader title={shared('nav.servers')} description={t('about')}>
        <button type="button" class="primary" onClick={() => setIsConnecting(true)}>
          {shared('tools.connect')}
        </button>
      </PageHeader>
      <Loaded live={live}>
        {(all) => (
          <>
            <ServerList servers={all.filter(({ source }) => source !== 'pack')} />
            <section class="server-group">
              <h2>{t('found')}</h2>
              <p class="muted">{t(found.data?.length === 0 ? 'found.none' : 'found.about')}</p>
              <Loaded live={found}>
                {(files) => files.map((config) => <ConfigServers key={config.file} config={config} taken={names} />)}
              </Loaded>
            </section>
            <section class="server-group">
              <h2>{t('bundled')}</h2>
              <ServerList servers={all.filter(({ source }) => source === 'pack')} />
            </section>
          </>
        )}
      </Loaded>
      {isConnecting && <ConnectDialog taken={names} onClose={() => setIsConnecting(false)} />}
    </>
  );
}

function ServerList({ servers }: { servers: ServerView[] }): JSX.Element {
  if (servers.length === 0) return <EmptyState title={t('none')}>{shared('tools.none.hint')}</EmptyState>;
  return (
    <ul class="rows">
      {servers.map((server) => (
        <ServerRow key={server.name} server={server} />
      ))}
    </ul>
  );
}
