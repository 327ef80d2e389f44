import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { type Data, type DataRecord, dataIn, isNested, isNumeric } from './data.ts';
import { Fold, Gradual } from './gradual.tsx';
import { OutsideLink } from './outside-link.tsx';
import { tableOf } from './table.ts';
import { TableView } from './table-view.tsx';
import { PlainText, TextView } from './text-view.tsx';
import { t } from './words.ts';

/** About how many values are laid out before the reader asks for more. Each level shares its room out. */
const ROOM = 2_000;
const MAX_OPEN_DEPTH = 4;
const SHORT_TEXT = 200;

interface Props<Value = Data> {
  data: Value;
  depth?: number;
  room?: number;
}

export function ValueView({ data: given, depth = 0, room = ROOM }: Props): JSX.Element {
  const data = useMemo(() => (typeof given === 'string' && dataIn(given)) || given, [given]);
  if (!isNested(data))
    return isLongText(data) ? <TextView text={String(data)} brief={room < 50} isValue /> : <Scalar data={data} />;
  const size = Object.keys(data).length;
  if (size === 0) return <span class="muted">{t('none')}</span>;
  if (depth > MAX_OPEN_DEPTH || (depth > 0 && Math.min(size, 50) > room)) return <Folded data={data} />;
  const inner = { depth: depth + 1, room: room / Math.min(size, 50) };
  return Array.isArray(data) ? <ListView data={data} {...inner} /> : <RecordView data={data} {...inner} />;
}

function RecordView({ data, ...inner }: Props<DataRecord>): JSX.Element {
  return (
    <Gradual items={Object.entries(data)}>
      {(fields) => (
        <dl class="result-record">
          {fields.map(([key, value]) => (
            <div key={key}>
              <dt>
                <bdi>{key}</bdi>
              </dt>
              <dd>
                <ValueView data={value} {...inner} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </Gradual>
  );
}

function ListView({ data, ...inner }: Props<Data[]>): JSX.Element {
  const table = useMemo(() => tableOf(data), [data]);
  if (table) return <TableView table={table} cell={(value) => <Cell data={value} />} />;
  return (
    <Gradual items={data}>
      {(items) => (
        <ul class="result-list">
          {items.map((item, i) => (
            <li key={i}>
              <ValueView data={item} {...inner} />
            </li>
          ))}
        </ul>
      )}
    </Gradual>
  );
}

function Cell({ data }: Props): JSX.Element {
  if (typeof data === 'string' && data.length > SHORT_TEXT) {
    return (
      <Fold label={`${data.slice(0, 60).replace(/\p{Cs}$/u, '')}…`}>
        <PlainText text={data} />
      </Fold>
    );
  }
  if (!isNested(data)) return <Scalar data={data} />;
  const values = Object.values(data);
  const small = values.length <= 5 && !values.some((value) => isNested(value) || isLongText(value));
  return small ? <ValueView data={data} /> : <Folded data={data} />;
}

function Folded({ data }: Props<Data[] | DataRecord>): JSX.Element {
  return (
    <Fold label={t('items', { count: Object.keys(data).length })}>
      <ValueView data={data} />
    </Fold>
  );
}

function Scalar({ data }: Props): JSX.Element {
  if (data === null || data === '') return <span class="muted">—</span>;
  if (typeof data === 'boolean') return <>{t(data ? 'yes' : 'no')}</>;
  const text = String(data);
  return (
    <bdi class="result-scalar" dir={isNumeric(data) ? 'ltr' : 'auto'}>
      <OutsideLink href={text}>{text}</OutsideLink>
    </bdi>
  );
}

function isLongText(data: Data): boolean {
  return typeof data === 'string' && (data.includes('\n') || data.length > SHORT_TEXT);
}
