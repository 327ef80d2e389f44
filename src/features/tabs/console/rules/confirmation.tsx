import type { JSX } from 'preact';
import type { Confirmation, Step } from '../../contract/rules.ts';
import { type Translate, useClock } from './controls.tsx';

const RESULT_MILLISECONDS = 30_000;
/** The notice floats over the page. The browser shows every step. */
const STEPS_IN_NOTICE = 12;

/** What a loosening would allow, a line for each step. */
export function Steps({ t, steps }: { t: Translate; steps: Step[] }): JSX.Element {
  return (
    <ul className="loosening">
      {steps.map((step) => (
        <li
          key={JSON.stringify(step)}
          className={step.kind === 'switch' && step.name === 'passwords' ? 'grave' : undefined}
        >
          {describe(t, step)}
        </li>
      ))}
    </ul>
  );
}

function describe(t: Translate, step: Step): string {
  switch (step.kind) {
    case 'enabled':
      return t('enabled');
    case 'guardsWebTools':
      return t('step.webTools');
    case 'switch':
      return t(`switch.${step.name}`);
    case 'siteMode':
      return t('siteMode.all');
    case 'allowAll':
      return `${t('allowAll')}: ${t(`span.${step.span}`)}`;
    case 'site':
      return `${t('step.site', { site: step.site })}: ${t(`span.${step.grant}`)}`;
    case 'block':
      return t('step.unblock', { site: step.host });
  }
}

interface Props {
  t: Translate;
  confirmation: Confirmation;
  withdraw(): void;
}

/** The wait for the owner's answer in the browser, and then its result. */
export function ConfirmationNotice({ t, confirmation, withdraw }: Props): JSX.Element | null {
  const { steps, endsAt } = confirmation;
  const shownUntil = endsAt + RESULT_MILLISECONDS;
  const now = useClock(shownUntil);
  // A browser that was closed meanwhile reports nothing more.
  const state = confirmation.state === 'waiting' && now >= endsAt ? 'expired' : confirmation.state;
  if (now >= shownUntil) return null;
  if (state !== 'waiting')
    return <p className={state === 'confirmed' ? 'notice good' : 'notice'}>{t(`result.${state}`)}</p>;
  return (
    <div className="notice warn stack tight">
      <strong>{t('confirm')}</strong>
      <Steps t={t} steps={steps.slice(0, STEPS_IN_NOTICE)} />
      <div className="row spread">
        <span role="timer">{t('confirm.left', { seconds: Math.ceil((endsAt - now) / 1000) })}</span>
        <button type="button" className="small" onClick={withdraw}>
          {t('withdraw')}
        </button>
      </div>
    </div>
  );
}
