import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import {
  allowAllSpans,
  allowsAllForNow,
  levelNames,
  levelOf,
  type RulesChange,
  type RulesReport,
  switchNames,
  type TabRules,
} from '../../contract/rules.ts';
import { ConfirmationNotice } from './confirmation.tsx';
import { Card, Choice, Problem, type Translate, useAttempt, useClock } from './controls.tsx';
import { SiteList } from './site-list.tsx';

interface Props extends RulesReport {
  t: Translate;
  language: string;
  /** Rejects with the reason. The controls follow `rules`, so they move only once the browser has changed. */
  change(change: RulesChange): Promise<unknown>;
  disabled?: boolean;
}

interface PartProps {
  t: Translate;
  rules: TabRules;
  set(change: RulesChange): void;
}

/** One browser's rules: on the extension's options page, in the console and in Hermes Desktop. */
export function RulesPanel({ t, language, rules, confirmation, change, disabled }: Props): JSX.Element {
  const { attempt, problem } = useAttempt();
  const set = (wanted: RulesChange): void => void attempt(change(wanted));
  return (
    <fieldset className="tab-rules stack" disabled={disabled} aria-label={t('rules')}>
      {rules.enabled && rules.switches.includes('passwords') && (
        <p className="notice bad" role="alert">
          <strong>{t('passwordWarning')}</strong>
        </p>
      )}
      <div className="card">
        <Choice
          label={t('enabled')}
          hint={t('enabled.hint')}
          checked={rules.enabled}
          change={(enabled) => set({ enabled })}
        />
      </div>
      <Safety t={t} rules={rules} set={set} />
      <Card title={t('sites')} about={t('sites.about')}>
        <SiteMode t={t} rules={rules} set={set} />
        {rules.siteMode === 'ask' && <AllowAll t={t} language={language} rules={rules} set={set} />}
        <SiteList
          t={t}
          label={t('allowed')}
          hint={t('allowed.hint')}
          button={t('allow')}
          entries={Object.entries(rules.sites).map(([name, grant]) => ({ name, note: t(`span.${grant}`) }))}
          add={(typed) => change({ sites: Object.fromEntries(typed.map((site) => [site, 'always'])) })}
          remove={(site) => set({ sites: { [site]: 'off' } })}
        />
        <SiteList
          t={t}
          label={t('blocked')}
          hint={t('blocked.hint')}
          button={t('block')}
          entries={rules.blockedSites.map((name) => ({ name }))}
          add={(block) => change({ block })}
          remove={(host) => set({ unblock: [host] })}
        />
        <Choice
          label={t('webTools')}
          hint={t('webTools.hint')}
          checked={rules.guardsWebTools}
          change={(guardsWebTools) => set({ guardsWebTools })}
        />
      </Card>
      <div className="outcome stack tight" aria-live="polite">
        <Problem t={t} problem={problem} />
        {confirmation && (
          <ConfirmationNotice t={t} confirmation={confirmation} withdraw={() => set({ withdraw: true })} />
        )}
      </div>
    </fieldset>
  );
}

function Safety({ t, rules, set }: PartProps): JSX.Element {
  const group = useId();
  const current = levelOf(rules);
  return (
    <Card title={t('safety')} about={t('safety.about')}>
      <div className="levels" role="radiogroup" aria-label={t('safety')}>
        {levelNames.map((level) => (
          <Choice
            key={level}
            group={group}
            label={t(`level.${level}`)}
            hint={t(`level.${level}.hint`)}
            checked={current === level}
            change={() => set({ level })}
          />
        ))}
      </div>
      <details>
        <summary>
          {t('switches')} {current === 'custom' && <span className="badge warn">{t('level.custom')}</span>}
        </summary>
        <div className="stack tight">
          {switchNames.map((name) => (
            <Choice
              key={name}
              label={t(`switch.${name}`)}
              checked={rules.switches.includes(name)}
              change={(on) => set({ switches: { [name]: on } })}
            />
          ))}
        </div>
      </details>
    </Card>
  );
}

function SiteMode({ t, rules, set }: PartProps): JSX.Element {
  const group = useId();
  return (
    <div className="stack tight" role="radiogroup" aria-label={t('sites')}>
      {(['ask', 'all'] as const).map((siteMode) => (
        <Choice
          key={siteMode}
          group={group}
          label={t(`siteMode.${siteMode}`)}
          checked={rules.siteMode === siteMode}
          change={() => set({ siteMode })}
        />
      ))}
    </div>
  );
}

function AllowAll({ t, language, rules, set }: PartProps & { language: string }): JSX.Element {
  const until = rules.allowAllUntil;
  const isOn = allowsAllForNow(rules, useClock(until === 'session' ? 0 : until));
  const end =
    until === 'session'
      ? t('span.session')
      : t('until', { time: new Date(until).toLocaleTimeString(language, { timeStyle: 'short' }) });
  return (
    <div className={isOn ? 'row spread notice warn' : 'row'}>
      <span>{isOn ? `${t('allowAll')}: ${end}` : t('allowAll')}</span>
      {allowAllSpans
        .filter((span) => (span === 'off') === isOn)
        .map((allowAll) => (
          <button key={allowAll} type="button" className="small" onClick={() => set({ allowAll })}>
            {t(`span.${allowAll}`)}
          </button>
        ))}
    </div>
  );
}
