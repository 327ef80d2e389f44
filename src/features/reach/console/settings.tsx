import type { JSX } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import type { ReachChoice, ReachStatus, ReachSettings as Settings } from '../../../platform/address/contract/reach.ts';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { useEdit } from '../../../ui/console/parts/edit.ts';
import { Section } from '../../../ui/console/parts/page-header.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { formatRelative } from '../../../ui/format.ts';
import { reachRoutes } from '../contract/routes.ts';
import { AddressForm } from './form.tsx';
import { problemText, t } from './words.ts';
import './reach.css';

const ways = ['tunnel', 'tailscale', 'origin', 'relay'] as const;
const tones = { idle: '', opening: '', unchecked: '', reachable: 'good', unreachable: 'warn' };

export function ReachSettings(): JSX.Element {
  const status = useLive(reachRoutes.status);
  const settings = useLive(reachRoutes.settings);
  return (
    <Section title={t('title')} description={t('about')}>
      <Loaded live={status}>{(now) => <Status status={now} />}</Loaded>
      <Loaded live={settings}>
        {(saved) => (
          <>
            <ul class="rows">
              {ways.map((via) => (
                <Way key={via} via={via} settings={saved} />
              ))}
            </ul>
            <p class="muted">{saved.fixedBy ? t('fixed', { flag: `\u2066${saved.fixedBy}\u2069` }) : t('switching')}</p>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Status({ status: { via, state, unchecked, linkBase, problem } }: { status: ReachStatus }): JSX.Element {
  const shown = unchecked ? 'unchecked' : state;
  return (
    <>
      <div class="stack tight" role="status">
        <p class="row">
          <span class={`badge ${tones[shown]}`}>{t(`state.${shown}`)}</span>
          {linkBase && <code dir="ltr">{new URL(linkBase).origin}</code>}
          {state === 'idle' && <span class="muted">{t('state.idle.help')}</span>}
        </p>
        {problem && (
          <div class="notice warn stack tight">
            <p>{problemText(problem)}</p>
            {problem.url ? (
              <a href={problem.url} target="_blank" rel="noreferrer">
                {t('allow')}
              </a>
            ) : (
              problem.detail && <code dir="ltr">{problem.detail}</code>
            )}
          </div>
        )}
      </div>
      {(via === 'origin' || problem?.retryAt) && (
        <div class="row">
          <ActionButton class="small" action={() => api(reachRoutes.retry)}>
            {t(via === 'origin' ? 'check' : 'retry')}
          </ActionButton>
          {problem?.retryAt && <span class="muted">{t('next', { when: formatRelative(problem.retryAt) })}</span>}
        </div>
      )}
    </>
  );
}

function Way({ via, settings }: { via: ReachChoice['via']; settings: Settings }): JSX.Element {
  const [editing, setEditing] = useState(false);
  const heading = useRef<HTMLHeadingElement>(null);
  const headingId = useId();
  const inUse = settings.choice.via === via;
  const hasForm = via === 'origin' || via === 'relay';
  const missing = via === 'tailscale' && !settings.tailscaleInstalled;

  const edit = useEdit({
    saved: { choice: settings.choice },
    isUntouched: !editing,
    describe(_name, now) {
      const { via, ...address } = now as ReachChoice;
      return { label: t('title'), now: [t(via), ...Object.values(address)].join(' · ') };
    },
    overrides: () => true,
  });

  async function choose(choice: ReachChoice): Promise<void> {
    // Choosing the same again is sent too, as it tries the address afresh.
    await edit(choice, (_changed, seen) => api(reachRoutes.choose, { body: { ...choice, seen } }));
    setEditing(false);
    // The button is about to go, and would take the focus with it.
    heading.current?.focus();
  }

  function button(): JSX.Element | null {
    if (settings.fixedBy || missing) return null;
    if (!hasForm) return inUse ? null : <ActionButton action={() => choose({ via })}>{t(`${via}.use`)}</ActionButton>;
    return (
      <button type="button" aria-expanded={editing} aria-describedby={headingId} onClick={() => setEditing(!editing)}>
        {t(editing ? 'cancel' : inUse ? 'change' : 'setUp')}
      </button>
    );
  }

  return (
    <li class="reach-way">
      <div>
        <div class="row">
          <h3 id={headingId} ref={heading} tabIndex={-1}>
            {t(via)}
          </h3>
          {inUse && <span class="badge good">{t('inUse')}</span>}
        </div>
        <p class="muted">
          {t(`${via}.about`)} {missing && t('problem.tailscale_missing')}
        </p>
      </div>
      {button()}
      {hasForm && editing && <AddressForm via={via} settings={settings} choose={choose} />}
    </li>
  );
}
