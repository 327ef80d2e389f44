import type { JSX } from 'preact';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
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

export function Value({ kind, name, value }: { kind: string; name: string; value: Json }): JSX.Element {
  if (typeof value === 'boolean') return <>{t(value ? 'yes' : 'no')}</>;
  if (typeof value === 'number') {
    if (!Number.isSafeInteger(value)) return <bdi>{String(value)}</bdi>;
    if (kind === 'change' && name === 'expiresAt') return <>{formatDateTime(value)}</>;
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
