import type { JSX } from 'preact';
import { api, useLive } from '../../../ui/console/live.ts';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { messages } from '../../../ui/i18n.ts';
import { servers } from '../../servers/contract/routes.ts';
import { passedServers } from '../contract/routes.ts';
import type english from '../locales/en/agents.json';

const t = messages<typeof english>('agents');

export function PassedServers(): JSX.Element {
  const passed = useLive(passedServers.list);
  const connected = useLive(servers.list).data?.filter(({ source }) => source !== 'pack') ?? [];
  const offered = [...new Set([...connected.map(({ name }) => name), ...(passed.data ?? [])])];
  return (
    <Section title={t('passed')} description={t(offered.length > 0 ? 'passed.about' : 'passed.none')}>
      <Loaded live={passed}>
        {(names) =>
          offered.map((name) => (
            <SavedSwitch
              key={name}
              checked={names.includes(name)}
              save={(isOn) => api(passedServers[isOn ? 'add' : 'remove'], { body: { name } })}
            >
              <Revealed text={name} />
            </SavedSwitch>
          ))
        }
      </Loaded>
    </Section>
  );
}
