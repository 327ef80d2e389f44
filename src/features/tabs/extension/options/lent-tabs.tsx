import type { JSX } from 'preact';
import { Card } from '../../console/rules/controls.tsx';
import type { TabLoan } from '../../contract/tabs.ts';
import { followed, noticeText, t } from './page.ts';

const loans = followed<TabLoan[]>('loans');

export function LentTabs(): JSX.Element {
  const lent = loans.value ?? [];
  return (
    <Card title={t('lend')}>
      <p>{t('lend.how')}</p>
      {lent.length > 0 && (
        <ul class="rows sites">
          {lent.map(({ tabId, site, agent }) => (
            <li key={tabId} class="row spread">
              <bdi>{site}</bdi>
              {agent && <bdi class="badge">{agent.name}</bdi>}
              <button
                type="button"
                class="small danger"
                aria-label={`${noticeText('stop')}: ${site}`}
                onClick={() => chrome.runtime.sendMessage({ takeBack: tabId })}
              >
                {noticeText('stop')}
              </button>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
