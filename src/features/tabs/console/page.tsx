import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api, type Live, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { OneLineForm } from '../../../ui/console/parts/one-line-form.tsx';
import { PageHeader, Section } from '../../../ui/console/parts/page-header.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { language, messages } from '../../../ui/i18n.ts';
import { ownerRoutes as routes } from '../contract/routes.ts';
import type { RulesStatus } from '../contract/rules.ts';
import { WalkThrough } from './pairing.tsx';
import { BrowsersPanel } from './rules/browsers-panel.tsx';
import type { RuleMessages } from './rules/controls.tsx';
import { shared, t } from './text.ts';
import './rules/tab-rules.css';

const ruleText = messages<RuleMessages>('tab-rules');

export function TabsPage(): JSX.Element {
  const status = useLive(routes.status);
  const rules = useLive(routes.rules);
  const newest = status.data?.browsers.at(-1)?.id;
  // The walk-through closes by itself once another browser is the newest.
  const [pairingAfter, setPairingAfter] = useState<string>();
  const isPairing = newest === undefined || pairingAfter === newest;
  return (
    <>
      <PageHeader title={shared('nav.tabs')} description={t('about')}>
        {!isPairing && (
          <button type="button" onClick={() => setPairingAfter(newest)}>
            {t('pair.another')}
          </button>
        )}
      </PageHeader>
      <Loaded live={status}>
        {({ extensionFolder, uploadFolders }) => (
          <>
            {isPairing && <WalkThrough folder={extensionFolder} />}
            {newest && <Paired rules={rules} uploadFolders={uploadFolders} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function Paired({ rules, uploadFolders }: { rules: Live<RulesStatus>; uploadFolders: string[] }): JSX.Element {
  return (
    <Loaded live={rules}>
      {({ browsers, ownHosts }) => (
        <>
          <BrowsersPanel
            t={ruleText}
            language={language.value}
            browsers={browsers}
            choose={(id) => api(routes.choose, { params: { id } }).finally(rules.reload)}
            change={(id, body) => api(routes.changeRules, { params: { id }, body }).finally(rules.reload)}
            actions={({ id, name }) => <Remove name={name} remove={() => api(routes.unpair, { params: { id } })} />}
          />
          <Section title={t('uploads')} description={t('uploads.about')}>
            <OneLineForm
              label={t('folder')}
              hint={t('folder.hint')}
              button={t('add')}
              save={(folder) => api(routes.addUploadFolder, { body: { folder } })}
            />
            <Removable
              names={uploadFolders}
              remove={(folder) => api(routes.removeUploadFolder, { query: { folder } })}
            />
          </Section>
          {ownHosts.length > 0 && (
            <Section title={t('ownHosts')} description={t('ownHosts.about')}>
              <Removable names={ownHosts} remove={(host) => api(routes.removeOwnHost, { query: { host } })} />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

type Remover = (name: string) => Promise<unknown>;

function Removable({ names, remove }: { names: string[]; remove: Remover }): JSX.Element | null {
  if (names.length === 0) return null;
  return (
    <ul class="rows sites">
      {names.map((name) => (
        <li key={name} class="row spread">
          <bdi dir="ltr">{name}</bdi>
          <Remove name={name} remove={remove} />
        </li>
      ))}
    </ul>
  );
}

function Remove({ name, remove }: { name: string; remove: Remover }): JSX.Element {
  return (
    <ActionButton class="small" aria-label={`${ruleText('remove')}: ${name}`} action={() => remove(name)}>
      {ruleText('remove')}
    </ActionButton>
  );
}
