/** @jsxImportSource react */
import { Button, host } from '@hermes/plugin-sdk';
import type { CSSProperties, ReactNode } from 'react';
import { messageOf } from '../../../platform/contract/errors.ts';
import { ask, type DesktopPart, language, messages, useLanguage } from '../../../ui/desktop/app.ts';
import { usePolled } from '../../../ui/desktop/use-polled.ts';
import { paneRoutes } from '../contract/pane-routes.ts';
import type { HermesSummary } from '../contract/summary.ts';
import type desktop from '../locales/en/desktop.json';

export const t = messages<typeof desktop>('desktop');
/** For the keys that features add. */
const addedText = messages<Record<string, string>>('desktop');

// Inline, since the app's stylesheet holds only the classes that the app itself uses.
const column = (gap: number): CSSProperties => ({ display: 'flex', flexDirection: 'column', gap, margin: 0 });
const quiet: CSSProperties = { color: 'var(--ui-text-tertiary)', margin: 0 };

/** What is lent and what waits for the owner, followed by each feature's own section. */
export function Pane({ parts }: { parts: DesktopPart[] }): ReactNode {
  const tag = useLanguage();
  const { value, problem, refresh } = usePolled(paneRoutes.summary);
  const follow = (asked: Promise<unknown>): void =>
    void asked.then(refresh, (error) => host.notify({ kind: 'error', message: messageOf(error) }));
  const openConsole = (page?: string): void => follow(ask(paneRoutes.openConsole, { body: { page } }));
  return (
    <div
      lang={tag}
      dir={tag === 'ar' ? 'rtl' : 'ltr'}
      style={{ ...column(16), padding: 12, maxWidth: 560, maxHeight: '100%', overflowY: 'auto', fontSize: 13 }}
    >
      {problem && (
        <p role="alert" style={{ margin: 0 }}>
          {t('unreachable')} <bdi>{problem}</bdi>
        </p>
      )}
      {!value && !problem && <p style={quiet}>{t('loading')}</p>}
      {value && (
        <>
          <div style={{ display: 'flex', flexWrap: 'wrap', gap: 8 }}>
            <Button size="sm" onClick={() => openConsole()}>
              {t('openConsole')}
            </Button>
            <Button size="sm" variant="outline" disabled={value.paused} onClick={() => follow(ask(paneRoutes.pause))}>
              {t('pause')}
            </Button>
          </div>
          <p role="status" style={quiet}>
            {t(value.paused ? 'paused' : 'whereToApprove')}
          </p>
          <Summary {...value} />
        </>
      )}
      {parts.map(({ Section }) => Section && <Section key={Section.name} openConsole={openConsole} />)}
    </div>
  );
}

function Summary({ waiting, loans }: HermesSummary): ReactNode {
  const day = new Intl.DateTimeFormat(language(), { dateStyle: 'medium', timeStyle: 'short' });
  return (
    <>
      <List heading={t('waiting')} count={waiting.count} rows={waiting.newest.map(({ title }) => [title])} />
      {loans
        .filter(({ kind, count }) => kind === 'link' || count > 0)
        .map(({ kind, count, newest }) => (
          <List
            key={kind}
            heading={addedText(`loans.${kind}`)}
            count={count}
            rows={newest.map(({ name, until }) => (until ? [name, t('until', { time: day.format(until) })] : [name]))}
          />
        ))}
    </>
  );
}

function List({ heading, count, rows }: { heading: string; count: number; rows: string[][] }): ReactNode {
  return (
    <section style={column(6)}>
      <h2 style={{ fontSize: 'inherit', fontWeight: 600, margin: 0 }}>{heading}</h2>
      {count === 0 && <p style={quiet}>{t('none')}</p>}
      {count > 0 && (
        <ul style={{ ...column(6), padding: 0, listStyle: 'none', overflowWrap: 'anywhere' }}>
          {[...rows.entries()].map(([position, [name, detail]]) => (
            <li key={position}>
              <bdi>{name}</bdi>
              {detail && <p style={quiet}>{detail}</p>}
            </li>
          ))}
        </ul>
      )}
      {count > rows.length && <p style={quiet}>{t('more', { count: count - rows.length })}</p>}
    </section>
  );
}
