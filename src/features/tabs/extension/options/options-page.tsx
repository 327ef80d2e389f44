import type { JSX } from 'preact';
import { language } from '../../../../ui/i18n.ts';
import { LanguagePicker } from '../../../../ui/language-picker.tsx';
import { RulesPanel } from '../../console/rules/rules-panel.tsx';
import type { RulesReport } from '../../contract/rules.ts';
import type { ConnectionStatus } from '../pairing.ts';
import { tellWorker } from '../policy/requests.ts';
import { Connection } from './connection.tsx';
import { LentTabs } from './lent-tabs.tsx';
import { followed, ruleText, show } from './page.ts';
import { Questions } from './questions.tsx';

const connection = followed<ConnectionStatus>('connection');
const report = followed<RulesReport>('report');

function Options(): JSX.Element {
  return (
    <main class="stack">
      <div class="row spread">
        <h1>Sharelet</h1>
        <LanguagePicker />
      </div>
      <Questions />
      {connection.value && <Connection {...connection.value} />}
      <LentTabs />
      {report.value && (
        <RulesPanel
          t={ruleText}
          language={language.value}
          rules={report.value.rules}
          change={(change) => tellWorker({ type: 'change', change })}
        />
      )}
    </main>
  );
}

void show(<Options />);
