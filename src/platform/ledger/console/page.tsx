import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionError, useAction } from '../../../ui/console/parts/action.tsx';
import { Field } from '../../../ui/console/parts/field.tsx';
import { PageHeader } from '../../../ui/console/parts/page-header.tsx';
import { Paged } from '../../../ui/console/parts/paged.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { EmptyState } from '../../../ui/console/parts/states.tsx';
import { t as consoleText } from '../../../ui/console/text.ts';
import { CopyButton } from '../../../ui/copy-button.tsx';
import { formatDateTime, formatNumber } from '../../../ui/format.ts';
import { EntriesAbout } from '../../approvals/console/entries.tsx';
import { headText, type LedgerEntry, type LedgerVerdict, parseHead } from '../contract/ledger.ts';
import { ledgerRoutes } from '../contract/routes.ts';
import { actorName, eventName, t } from './words.ts';
import './ledger.css';

export function LedgerPage(): JSX.Element {
  const head = useLive(ledgerRoutes.head).data;
  return (
    <>
      <PageHeader title={consoleText('nav.ledger')} description={t('about')}>
        {head && head.seq > 0 && <CopyButton text={headText(head)} label={t('copy_head')} />}
      </PageHeader>
      <Verifier />
      <Paged route={ledgerRoutes.list} cursorOf={({ seq }) => seq} empty={<EmptyState title={t('none')} />}>
        {(entries) => (
          <ul class="rows">
            {entries.map((entry) => (
              <Entry key={entry.seq} entry={entry} />
            ))}
          </ul>
        )}
      </Paged>
    </>
  );
}

function Verifier(): JSX.Element {
  const [typed, setTyped] = useState('');
  const [verdict, setVerdict] = useState<LedgerVerdict>();
  const { run, busy, error } = useAction(async () => {
    setVerdict(undefined);
    const against = parseHead(typed.trim() || '0:');
    if (!against) throw new Error(t('not_a_head'));
    setVerdict(await api(ledgerRoutes.verify, { query: against }));
  });
  return (
    <form
      class="card stack"
      onSubmit={(event) => {
        event.preventDefault();
        run();
      }}
    >
      <Field label={t('head')} hint={t('head.hint')}>
        {(control) => (
          <div class="one-line">
            <input {...control} type="text" dir="ltr" onInput={({ currentTarget }) => setTyped(currentTarget.value)} />
            <button type="submit" aria-disabled={busy}>
              {t('verify')}
            </button>
          </div>
        )}
      </Field>
      <ActionError error={error} />
      {verdict?.fault && (
        <p class="notice bad" role="alert">
          {t('broken', { seq: verdict.fault.seq })} {t(`fault.${verdict.fault.code}`)}
        </p>
      )}
      {verdict?.intact && (
        <p class="notice good" role="status">
          {t('intact', { entries: verdict.entries, signatures: verdict.signatures })}
        </p>
      )}
    </form>
  );
}

/** The event's recorded name stays in the details, as the ledger is evidence. */
function Entry({ entry: { seq, at, event, actor, subject, facts } }: { entry: LedgerEntry }): JSX.Element {
  const heading = (
    <>
      <bdi class="badge">{eventName(event)}</bdi> <Revealed text={subject} />
      <span class="muted aside">
        <bdi>#{formatNumber(seq)}</bdi> · <Revealed text={actorName(actor)} /> · <bdi>{formatDateTime(at)}</bdi>
      </span>
    </>
  );
  return (
    <li>
      <details class="ledger-entry">
        <summary>{heading}</summary>
        <EntriesAbout about={event} kind="ledger" action={{ event, at: new Date(at).toISOString(), ...facts }} />
      </details>
    </li>
  );
}
