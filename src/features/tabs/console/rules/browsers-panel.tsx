import type { ComponentChildren, JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { RulesChange, RulesStatus } from '../../contract/rules.ts';
import { Card, Problem, type Translate, useAttempt } from './controls.tsx';
import { RulesPanel } from './rules-panel.tsx';

type Browser = RulesStatus['browsers'][number];

interface Props {
  t: Translate;
  language: string;
  browsers: Browser[];
  choose(browserId: string): Promise<unknown>;
  change(browserId: string, change: RulesChange): Promise<unknown>;
  /** Further buttons in a browser's row. */
  actions?(browser: Browser): ComponentChildren;
}

/** The paired browsers, the choice among them, and the rules of the one on show. */
export function BrowsersPanel({ t, language, browsers, choose, change, actions }: Props): JSX.Element {
  const group = useId();
  const [shownId, show] = useState<string>();
  const { attempt, problem } = useAttempt();
  const shown = browsers.find(({ id }) => id === shownId) ?? browsers.find(({ chosen }) => chosen) ?? browsers[0];
  const areSeveral = browsers.length > 1;
  return (
    <>
      <Card title={t('browsers')} about={t('browsers.about')}>
        <ul className="rows browsers">
          {browsers.map((browser) => (
            <li key={browser.id} className="row spread">
              <div className="row">
                {areSeveral && (
                  <input
                    id={`${group}-${browser.id}`}
                    type="radio"
                    name={group}
                    aria-label={t('show', { name: browser.name })}
                    checked={browser === shown}
                    onChange={() => show(browser.id)}
                  />
                )}
                <label className="name" htmlFor={`${group}-${browser.id}`}>
                  <bdi>{browser.name}</bdi>
                </label>
                <span className={browser.connected ? 'badge good' : 'badge'}>
                  {t(browser.connected ? 'connected' : 'away')}
                </span>
                {areSeveral && browser.chosen && <span className="badge chosen">{t('chosen')}</span>}
              </div>
              {!browser.chosen && (
                <button
                  type="button"
                  className="small"
                  aria-label={`${t('choose')}: ${browser.name}`}
                  onClick={() => attempt(choose(browser.id))}
                >
                  {t('choose')}
                </button>
              )}
              {actions?.(browser)}
            </li>
          ))}
        </ul>
        <Problem t={t} problem={problem} />
      </Card>
      {shown && areSeveral && <h2>{t('rulesOf', { name: shown.name })}</h2>}
      {shown && !shown.connected && <p className="notice">{t('away.hint')}</p>}
      {shown?.rules && (
        <RulesPanel
          key={shown.id}
          t={t}
          language={language}
          rules={shown.rules}
          confirmation={shown.confirmation}
          disabled={!shown.connected}
          change={(wanted) => change(shown.id, wanted)}
        />
      )}
    </>
  );
}
