import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../../../../ui/console/live.ts';
import { ActionButton } from '../../../../ui/console/parts/action.tsx';
import { Diff } from '../../../../ui/console/parts/diff.tsx';
import { Revealed } from '../../../../ui/console/parts/revealed.tsx';
import { heldTools } from '../../../servers/contract/routes.ts';
import type { HeldTool } from '../../../servers/contract/tools.ts';
import { t } from '../text.ts';

const SHOWN_AT_ONCE = 20;

/** What changed in each tool, and the way to accept it. */
export function HeldTools({ held }: { held: HeldTool[] }): JSX.Element {
  // A definition is never swapped under the reader, or a click could accept one that they had not read.
  const [read, setRead] = useState(held.slice(0, SHOWN_AT_ONCE));
  const shown = read.filter((tool) => held.some((present) => isSame(tool, present)));
  const waiting = held.length - shown.length;
  return (
    <>
      {shown.map((tool) => (
        <section key={tool.id} class="card stack">
          <div class="row">
            <h2>
              <Revealed text={tool.id} />
            </h2>
            <span class="badge warn">{t(tool.before === undefined ? 'review.new' : 'review.changed')}</span>
          </div>
          <Diff before={tool.before} after={tool.after} />
          <div class="row actions">
            <ActionButton class="primary" action={() => accept([tool])}>
              {t('review.accept')}
            </ActionButton>
          </div>
        </section>
      ))}
      {(waiting > 0 || shown.length > 1) && (
        <div class="row actions">
          {waiting > 0 && (
            <button type="button" onClick={() => setRead(held.slice(0, shown.length + SHOWN_AT_ONCE))}>
              {t('tools.more', { count: waiting })}
            </button>
          )}
          {shown.length > 1 && (
            <ActionButton action={() => accept(shown)}>{t('review.accept_all', { count: shown.length })}</ActionButton>
          )}
        </div>
      )}
    </>
  );
}

function isSame(one: HeldTool, other: HeldTool): boolean {
  return one.id === other.id && one.fingerprint === other.fingerprint;
}

function accept(tools: HeldTool[]): Promise<unknown> {
  return api(heldTools.accept, { body: { tools: tools.map(({ id, fingerprint }) => ({ id, fingerprint })) } });
}
