import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { Field } from '../../../ui/console/parts/field.tsx';
import { PageHeader, Section } from '../../../ui/console/parts/page-header.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { SavedSwitch } from '../../../ui/console/parts/saved-switch.tsx';
import { EmptyState, Loaded } from '../../../ui/console/parts/states.tsx';
import { AllAtOnce, Slot } from '../../../ui/console/slot.tsx';
import { t as shared } from '../../../ui/console/text.ts';
import { CopyButton } from '../../../ui/copy-button.tsx';
import { optional } from '../../../ui/i18n.ts';
import type { AgentRecord } from '../contract/agents.ts';
import { type ClientConfig, clientConfigs } from '../contract/client-configs.ts';
import { agentRoutes, featuresOff } from '../contract/routes.ts';
import { t } from './text.ts';
import './agents.css';

export function AgentsPage(): JSX.Element {
  const agents = useLive(agentRoutes.list);
  const setup = useLive(agentRoutes.setup);
  return (
    <>
      <PageHeader title={shared('nav.agents')} description={t('about')} />
      <Loaded live={agents}>{(list) => <AgentList agents={list} />}</Loaded>
      <Loaded live={setup}>
        {(loaded) => (
          <AllAtOnce>
            <ConnectAgent configs={clientConfigs(loaded)} />
            <OfferedTools features={loaded.features} />
            <Slot name="agents" />
          </AllAtOnce>
        )}
      </Loaded>
    </>
  );
}

function AgentList({ agents }: { agents: AgentRecord[] }): JSX.Element {
  if (agents.length === 0) return <EmptyState title={t('none')}>{t('none.hint')}</EmptyState>;
  return (
    <ul class="rows">
      {agents.map(({ id, name, revokedAt }) => {
        const change = revokedAt ? 'restore' : 'revoke';
        return (
          <li key={id} class="row named-row">
            <strong>
              <Revealed text={name} />
            </strong>
            <span class={revokedAt ? 'badge' : 'badge good'}>{t(revokedAt ? 'revoked' : 'allowed')}</span>
            <ActionButton
              class={revokedAt ? 'small' : 'small danger'}
              aria-label={`${t(change)}: ${name}`}
              action={() => api(agentRoutes[change], { params: { id } })}
            >
              {t(change)}
            </ActionButton>
          </li>
        );
      })}
    </ul>
  );
}

function ConnectAgent({ configs }: { configs: ClientConfig[] }): JSX.Element {
  const [index, setIndex] = useState(0);
  const { file, text } = configs[index] as ClientConfig;
  return (
    <Section title={t('connect')} description={t('connect.about')}>
      <Field label={t('client')}>
        {(control) => (
          <select {...control} onChange={({ currentTarget }) => setIndex(currentTarget.selectedIndex)}>
            {configs.map(({ client }) => (
              <option key={client}>{client}</option>
            ))}
          </select>
        )}
      </Field>
      <div class="row named-row">
        <span>
          {t('file')} <code dir="ltr">{file}</code>
        </span>
        <CopyButton text={text} />
      </div>
      <code class="command client-config" dir="ltr">
        {text}
      </code>
    </Section>
  );
}

function OfferedTools({ features }: { features: string[] }): JSX.Element {
  const off = useLive(featuresOff.list);
  return (
    <Section title={t('features')} description={t('features.about')}>
      <Loaded live={off}>
        {(names) =>
          features.map((name) => (
            <SavedSwitch
              key={name}
              checked={!names.includes(name)}
              save={(isOn) => api(featuresOff[isOn ? 'remove' : 'add'], { body: { name } })}
            >
              {optional(t)(`group.${name}`) ?? name}
            </SavedSwitch>
          ))
        }
      </Loaded>
    </Section>
  );
}
