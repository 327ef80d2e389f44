import type { JSX } from 'preact';
import type { ServerView } from '../../../features/servers/contract/servers.ts';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { OneLineForm } from '../../../ui/console/parts/one-line-form.tsx';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { t } from './text.ts';

type ListName = 'features-off' | 'passed-servers' | 'gated-tools';

const useList = (list: ListName) => useLive<string[]>(list, `/${list}`);
const change = (list: ListName, name: string, isAdded: boolean): Promise<unknown> =>
  api('POST', `/${list}/${isAdded ? 'add' : 'remove'}`, { name });

export function OfferedTools({ features }: { features: string[] }): JSX.Element {
  const off = useList('features-off');
  const passed = useList('passed-servers');
  const connected = useLive<ServerView[]>('servers', '/servers').data?.filter(({ source }) => source !== 'pack') ?? [];
  const servers = [...new Set([...connected.map(({ name }) => name), ...(passed.data ?? [])])];
  return (
    <>
      <Section title={t('features')} description={t('features.about')}>
        <Loaded live={off}>
          {(names) =>
            features.map((feature) => (
              <SavedSwitch
                key={feature}
                checked={!names.includes(feature)}
                save={(isOn) => change('features-off', feature, !isOn)}
              >
                {t('feature', { feature })}
              </SavedSwitch>
            ))
          }
        </Loaded>
      </Section>
      <Section title={t('passed')} description={t(servers.length > 0 ? 'passed.about' : 'passed.none')}>
        <Loaded live={passed}>
          {(names) =>
            servers.map((name) => (
              <SavedSwitch
                key={name}
                checked={names.includes(name)}
                save={(isOn) => change('passed-servers', name, isOn)}
              >
                <Revealed text={name} />
              </SavedSwitch>
            ))
          }
        </Loaded>
      </Section>
    </>
  );
}

export function GatedTools(): JSX.Element {
  const gated = useList('gated-tools');
  return (
    <Section title={t('gated')} description={t('gated.about')}>
      <Loaded live={gated}>
        {(names) =>
          names.map((name) => (
            <div key={name} class="row named-row">
              <code>
                <Revealed text={name} />
              </code>
              <ActionButton
                class="small"
                aria-label={`${t('remove')}: ${name}`}
                action={() => change('gated-tools', name, false)}
              >
                {t('remove')}
              </ActionButton>
            </div>
          ))
        }
      </Loaded>
      <OneLineForm
        label={t('gated.name')}
        hint={t('gated.hint')}
        button={t('add')}
        save={(name) => change('gated-tools', name, true)}
      />
    </Section>
  );
}
