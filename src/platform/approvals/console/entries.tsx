import type { JSX } from 'preact';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { gather } from '../../../ui/console/plug-ins.tsx';
import { Lazy } from '../../../ui/console/slot.tsx';
import { formatDateTime, formatDuration, formatNumber } from '../../../ui/format.ts';
import type { Json, JsonObject } from '../../contract/json.ts';
import { isDuration, labelOf, t, worded } from './words.ts';
import './approvals.css';

/** Every entry of an action, whole: nothing that is being allowed is folded away or cut short. */
export function Entries({ kind, action }: { kind: string; action: JsonObject }): JSX.Element {
  return (
    <dl class="entries">
      {Object.entries(action).map(([name, value]) => (
        <div key={name}>
          <dt>
            <Revealed text={labelOf(kind, name)} />
          </dt>
          <dd>
            <Value kind={kind} name={name} value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** The same, but a feature may show some of them in its own way. `about` is a route's sentence or a ledger event. */
export function EntriesAbout({
  about,
  kind,
  action,
}: {
  about: string;
  kind: string;
  action: JsonObject;
}): JSX.Element {
  const [view] = gather(({ entriesViews = {} }) =>
    Object.hasOwn(entriesViews, about) ? entriesViews[about] : undefined,
  );
  const part = (isTaken: boolean): JsonObject =>
    Object.fromEntries(Object.entries(action).filter(([name]) => (view?.takes.includes(name) ?? false) === isTaken));
  const [entries, others] = [part(true), part(false)];
  return (
    <>
      {Object.keys(others).length > 0 && <Entries kind={kind} action={others} />}
      {view && Object.keys(entries).length > 0 && <Lazy load={view.load} props={{ entries }} />}
    </>
  );
}

export function Value({ kind, name, value }: { kind: string; name: string; value: Json }): JSX.Element {
  if (typeof value === 'boolean') return <>{t(value ? 'yes' : 'no')}</>;
  if (typeof value === 'number') {
    if (!Number.isSafeInteger(value)) return <bdi>{String(value)}</bdi>;
    if (kind === 'change' && name.endsWith('At')) return <>{formatDateTime(value)}</>;
    return <>{isDuration(name) ? formatDuration(value) : formatNumber(value)}</>;
  }
  if (value === null || Object.keys(value).length === 0) return <span class="muted">{t('empty')}</span>;
  if (typeof value === 'string')
    return <Revealed text={worded(`${kind}.entry.${name}.${value}`) ?? worded(`entry.${name}.${value}`) ?? value} />;
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) {
    return (
      <ul>
        {value.map((item, index) => (
          <li key={index}>
            <Value kind={kind} name={name} value={item} />
          </li>
        ))}
      </ul>
    );
  }
  return (
    <pre dir="ltr">
      <Revealed text={JSON.stringify(value, null, 2)} />
    </pre>
  );
}
