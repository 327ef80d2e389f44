import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { configs } from '../contract/routes.ts';
import type { ConfigFile, ConfigServer } from '../contract/servers.ts';
import { Launch } from './server-row.tsx';
import { t } from './text.ts';

/** `taken` holds the names of the servers that are connected now. */
export function ConfigServers({ config, taken }: { config: ConfigFile; taken: string[] }): JSX.Element {
  const { file, program, servers, problem } = config;
  return (
    <ul class="rows">
      <li class="config-file">
        {program && <strong>{program}</strong>}
        <Launch text={file} />
      </li>
      {servers.length === 0 && <li class="muted">{problem ? <bdi>{problem}</bdi> : t('file.empty')}</li>}
      {servers.map((server) => (
        <ConfigRow key={server.name} file={file} server={server} taken={taken} />
      ))}
    </ul>
  );
}

function ConfigRow({ file, server, taken }: { file: string; server: ConfigServer; taken: string[] }): JSX.Element {
  const { name, enabled, target, problem, fingerprint, launch } = server;
  const [connectedAs, setConnectedAs] = useState(server.connectedAs);
  const variables = Object.keys(launch?.env ?? {});
  async function connect(): Promise<void> {
    const servers = [{ name, fingerprint, as: freeName(name.replaceAll('/', '-'), taken) }];
    const [connected] = await api(configs.connect, { body: { file, servers } });
    setConnectedAs(connected?.name);
  }
  const status = connectedAs && taken.includes(connectedAs) ? 'connected' : enabled ? undefined : 'off';
  return (
    <li class="server">
      <div class="server-facts">
        <Revealed text={name} />
        {target && <Launch text={[...variables.map((variable) => `${variable}=•••`), target].join(' ')} />}
        {problem && <bdi class="setting-error">{problem}</bdi>}
      </div>
      {status && <span class={status === 'off' ? 'badge' : 'badge good'}>{t(`file.${status}`)}</span>}
      {!status && !problem && (
        <ActionButton class="small" aria-label={`${t('connect')}: ${name}`} action={connect}>
          {t('connect')}
        </ActionButton>
      )}
    </li>
  );
}

function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}-${number}`;
  return name;
}
