import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api, type Live, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { OneLineForm } from '../../../ui/console/parts/one-line-form.tsx';
import { PageHeader, Section } from '../../../ui/console/parts/page-header.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { language, messages } from '../../../ui/i18n.ts';
import type { RulesStatus } from '../contract/rules.ts';
import type { TabsStatus } from '../contract/tabs.ts';
import { WalkThrough } from './pairing.tsx';
import { BrowsersPanel } from './rules/browsers-panel.tsx';
import type { RuleWords } from './rules/controls.tsx';
import { shared, t } from './text.ts';
import './rules/tab-rules.css';

const ruleWords = messages<RuleWords>('tab-rules');

export function TabsPage(): JSX.Element {
  const status = useLive<TabsStatus>('tabs', '/tabs');
  const rules = useLive<RulesStatus>('tabs', '/tabs/rules');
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
            t={ruleWords}
            language={language.value}
            browsers={browsers}
            post={(path, body) => api('POST', path, body).finally(rules.reload)}
            actions={({ id, name }) => <Remove name={name} path={`/tabs/browsers/${id}`} />}
          />
          <Section title={t('uploads')} description={t('uploads.about')}>
            <OneLineForm
              label={t('folder')}
              hint={t('folder.hint')}
              button={t('add')}
              save={(folder) => api('POST', '/tabs/upload-folders', { folder })}
            />
            <Removable names={uploadFolders} path="/tabs/upload-folders?folder=" />
          </Section>
          {ownHosts.length > 0 && (
            <Section title={t('ownHosts')} description={t('ownHosts.about')}>
              <Removable names={ownHosts} path="/tabs/own-hosts?host=" />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function Removable({ names, path }: { names: string[]; path: string }): JSX.Element | null {
  if (names.length === 0) return null;
  return (
    <ul class="rows sites">
      {names.map((name) => (
        <li key={name} class="row spread">
          <bdi dir="ltr">{name}</bdi>
          <Remove name={name} path={path + encodeURIComponent(name)} />
        </li>
      ))}
    </ul>
  );
}

function Remove({ name, path }: { name: string; path: string }): JSX.Element {
  return (
    <ActionButton class="small" aria-label={`${ruleWords('remove')}: ${name}`} action={() => api('DELETE', path)}>
      {ruleWords('remove')}
    </ActionButton>
  );
}
