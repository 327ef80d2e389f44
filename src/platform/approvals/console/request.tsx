import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { now } from '../../../ui/console/parts/time.tsx';
import { formatRelative } from '../../../ui/format.ts';
import type { Approval } from '../contract/approvals.ts';
import { Entries } from './entries.tsx';
import { splitEntries, t, titleOf, worded } from './words.ts';

const tones = { running: '', approved: 'good', failed: 'bad', denied: 'bad', unanswered: 'warn', withdrawn: '' };

interface CardProps {
  approval: Approval;
  /** What the service knows of its effect, which comes before the entries. */
  lead?: ComponentChildren;
  /** What can be done about it. */
  children?: ComponentChildren;
}

/** A request, led by its action. */
export function RequestCard({ approval, lead, children }: CardProps): JSX.Element {
  const titleId = useId();
  return (
    <article class="card stack request" aria-labelledby={titleId}>
      <div class="stack tight">
        <h2 id={titleId}>
          <Revealed text={titleOf(approval)} />
        </h2>
        <p class="row">
          <Asker approval={approval} />
          <StateBadge approval={approval} />
        </p>
      </div>
      {lead}
      <RequestBody approval={approval} />
      {children}
    </article>
  );
}

export function Asker({ approval }: { approval: Approval }): JSX.Element {
  return (
    <span class="muted">
      {t('asker')} <Revealed text={approval.asker.name} />
    </span>
  );
}

export function StateBadge({ approval: { state, spent, expiresAt } }: { approval: Approval }): JSX.Element {
  if (state === 'pending') return <span class="badge">{t('expires', { when: formatRelative(expiresAt, now()) })}</span>;
  return (
    <>
      <span class={`badge ${tones[state]}`}>{t(`state.${state}`)}</span>
      {state === 'approved' && !spent && <span class="badge">{t('state.unused')}</span>}
    </>
  );
}

export function RequestBody({
  approval: { kind, action, words, state, failure },
}: {
  approval: Approval;
}): JSX.Element {
  const note = state === 'pending' ? worded(`${kind}.note`) : worded(`state.${state}.meaning`);
  const [entries, ids] = splitEntries(action);
  return (
    <>
      {failure && <Failure reason={failure} />}
      <Entries kind={kind} action={entries} />
      {Object.keys(ids).length > 0 && (
        <details>
          <summary class="muted">{t('technical')}</summary>
          <Entries kind={kind} action={ids} />
        </details>
      )}
      {words && (
        <figure class="own-words">
          <figcaption class="muted">{t('words')}</figcaption>
          <blockquote>
            <Revealed text={words} />
          </blockquote>
        </figure>
      )}
      {note && <p class="notice">{note}</p>}
    </>
  );
}

/** The cause is in the service's own English. */
export function Failure({ reason }: { reason: string }): JSX.Element {
  return (
    <p class="notice bad">
      {t('failed')}{' '}
      <span lang="en">
        <Revealed text={reason} />
      </span>
    </p>
  );
}
