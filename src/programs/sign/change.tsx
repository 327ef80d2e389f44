import type { ComponentChildren, JSX } from 'preact';
import { Entries, EntriesAbout } from '../../platform/approvals/console/entries.tsx';
import { t as approvalText, splitEntries, valuesOf, worded } from '../../platform/approvals/console/words.ts';
import { t } from '../../platform/passkeys/console/words.ts';
import type { SignSubject } from '../../platform/passkeys/contract/passkeys.ts';
import { Revealed } from '../../ui/console/parts/revealed.tsx';

interface Props {
  change: Extract<SignSubject, { type: 'change' }>;
  /** The answers, while it waits for one. */
  children: ComponentChildren;
}

/** An owner's request in words. Its route names the heading, which takes the entries and the path's parameters. */
export function ChangeCard({ change, children }: Props): JSX.Element {
  const { sentence, request, params } = change;
  const [entries, ids] = splitEntries(change.entries);
  return (
    <div class="card stack request">
      <h2>
        <Revealed text={worded(sentence, { ...valuesOf(change.entries), ...params }) ?? request} />
      </h2>
      <EntriesAbout about={sentence} kind="change" action={entries} />
      <details>
        <summary class="muted">{approvalText('technical')}</summary>
        <div class="stack">
          <code class="command" dir="ltr">
            <Revealed text={request} />
          </code>
          {Object.keys(ids).length > 0 && <Entries kind="change" action={ids} />}
        </div>
      </details>
      {children && <p class="notice">{t('page.caution')}</p>}
      {children}
    </div>
  );
}
