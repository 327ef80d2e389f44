import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import type { RequestOf } from '../../../platform/contract/route.ts';
import { useLive } from '../../../ui/console/live.ts';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { Loaded } from '../../../ui/console/parts/states.tsx';
import { formatBytes, formatNumber } from '../../../ui/format.ts';
import type { Change, ChangeDetail, Look, Side } from '../contract/changes.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { RiskBadge } from './file-tree.tsx';
import { Hunks } from './hunks.tsx';
import { Path, PathList } from './path.tsx';
import {
  canApply,
  hasHunk,
  needsLook,
  type Selection,
  withChangeToggled,
  withHunkToggled,
  withLookSet,
} from './selection.ts';
import { t } from './text.ts';

interface Props {
  dryRunId: string;
  change: Change;
  /** The changes that a look at this one settles. */
  look?: Look;
  selection: Signal<Selection>;
  /** A model's remark on it. */
  note?: string;
}

export function ChangeView({ dryRunId, change, look, selection, note }: Props): JSX.Element {
  const { id, path, from, before, after, lines, conflict } = change;
  const params = { id: dryRunId, change: id };
  const detail = useLive(dryRunRoutes.detail, { params });
  const sides = (['before', 'after'] as const).filter((side) => change[side]);
  const showsSides = !lines || change.image || !before || (after && before.mode !== after.mode);
  return (
    <section class="change stack" aria-label={path}>
      <div class="stack tight">
        <h2>
          <Path path={path} />
        </h2>
        <p class="row muted">
          <RiskBadge change={change} />
          <span>{t(`change.${change.change}`)}</span>
          {lines && (
            <span dir="ltr">
              <span class="sign added">+{formatNumber(lines.added)}</span>{' '}
              <span class="sign deleted">−{formatNumber(lines.removed)}</span>
            </span>
          )}
        </p>
        {change.risk !== 'low' && <p>{t(`reason.${change.reason}`)}</p>}
        {from && (
          <p class="muted">
            {t('renamed_from')} <Path path={from} />
          </p>
        )}
        {change.repository && (
          <p class="muted">
            {t('in_repository')} <Path path={change.repository} />
          </p>
        )}
      </div>
      {conflict && <p class="notice warn">{t(`conflict.${conflict}`)}</p>}
      {change.merges && <p class="notice">{t('merges')}</p>}
      {note && (
        <p class="notice">
          <strong>{t('note')}</strong> <Revealed text={note} />
        </p>
      )}
      {showsSides && change.change !== 'repository' && (
        <div class="sides">
          {sides.map((side) => (
            <div key={side} class="stack tight">
              <h3>{t(side)}</h3>
              <SideFacts side={change[side] as Side} />
              {change.image && change[side]?.kind === 'file' && <Image params={{ ...params, side }} label={t(side)} />}
            </div>
          ))}
        </div>
      )}
      <Loaded live={detail}>
        {(loaded) => (loaded.members ? <Repository {...loaded} /> : <Text detail={loaded} selection={selection} />)}
      </Loaded>
      {needsLook(change) && detail.data && (
        <label class="row">
          <input
            type="checkbox"
            checked={selection.value.get(id) === 'whole'}
            onChange={() => {
              selection.value = withChangeToggled(selection.value, change);
            }}
          />
          {t('reviewed')}
        </label>
      )}
      {look && look.changes.length > 1 && (
        <label class="row">
          <input
            type="checkbox"
            checked={look.changes.every((each) => selection.value.has(each.id))}
            onChange={({ currentTarget }) => {
              selection.value = withLookSet(selection.value, look, currentTarget.checked);
            }}
          />
          <span>
            {t('reviewed_folder', { count: look.changes.length })} <Path path={look.path} />
          </span>
        </label>
      )}
    </section>
  );
}

function SideFacts({ side: { kind, mode, bytes, target } }: { side: Side }): JSX.Element {
  return (
    <p class="row muted">
      <span>{t(`kind.${kind}`)}</span>
      {target !== undefined && <Path path={`→ ${target}`} />}
      {kind === 'file' && bytes !== undefined && <span>{formatBytes(bytes)}</span>}
      {kind !== 'symlink' && mode !== undefined && <code dir="ltr">{permissions(mode)}</code>}
    </p>
  );
}

/** Such as `rwxr-xr-x 755`. */
function permissions(mode: number): string {
  const letters = Array.from('rwxrwxrwx', (letter, index) => (mode & (0o400 >> index) ? letter : '-'));
  return `${letters.join('')} ${mode.toString(8).padStart(3, '0')}`;
}

/** As an `img`, in which an SVG runs no script. */
function Image({ params, label }: RequestOf<typeof dryRunRoutes.preview> & { label: string }): JSX.Element {
  const preview = useLive(dryRunRoutes.preview, { params });
  return (
    <Loaded live={preview}>
      {({ mimeType, base64 }) => <img alt={label} src={`data:${mimeType};base64,${base64}`} />}
    </Loaded>
  );
}

function Text({ detail, selection }: { detail: ChangeDetail; selection: Signal<Selection> }): JSX.Element {
  const { id, path, hunks, change, lines, image, after } = detail;
  if (!lines && hunks.length === 0 && !image && after?.kind === 'file' && change !== 'mode' && change !== 'renamed') {
    return <p class="muted">{t('not_text')}</p>;
  }
  const choice = (index: number) => (
    <label class="row">
      <input
        type="checkbox"
        checked={hasHunk(selection.value, id, index)}
        onChange={() => {
          selection.value = withHunkToggled(selection.value, id, index, hunks.length);
        }}
      />
      {t('hunk', { index: index + 1, count: hunks.length })}
    </label>
  );
  const isDivisible = change === 'modified' && hunks.length > 1 && canApply(detail);
  return <Hunks path={path} hunks={hunks} choice={isDivisible ? choice : undefined} />;
}

function Repository({ members = [], objects = 0 }: ChangeDetail): JSX.Element {
  return (
    <>
      <p class="notice">{t('repository.whole', { count: objects })}</p>
      {members
        .filter(({ hunks }) => hunks.length > 0)
        .map(({ path, change, hunks }) => (
          <div key={path} class="stack tight">
            <h3 class="row">
              <Path path={path} /> <span class="muted">{t(`change.${change}`)}</span>
            </h3>
            <Hunks path={path} hunks={hunks} />
          </div>
        ))}
      <PathList items={members.filter(({ hunks }) => hunks.length === 0)}>
        {({ change }) => t(`change.${change}`)}
      </PathList>
    </>
  );
}
