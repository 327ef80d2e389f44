import { type Signal, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { useLive } from '../../../ui/console/live.ts';
import { PageHeader } from '../../../ui/console/parts/page-header.tsx';
import { EmptyState, Loaded } from '../../../ui/console/parts/states.tsx';
import { hrefOf } from '../../../ui/console/route.ts';
import { type Change, type ChangeList, looksAmong } from '../contract/changes.ts';
import type { DryRun } from '../contract/dry-runs.ts';
import { dryRunRoutes } from '../contract/routes.ts';
import { ChangeView } from './change-view.tsx';
import { Decisions, OnOffButtons } from './decisions.tsx';
import { FileTree } from './file-tree.tsx';
import { AskForNotes, useNotes } from './notes.tsx';
import { Path } from './path.tsx';
import { type Selection, suggested } from './selection.ts';
import { Blocked, Confinement, StateBadges } from './status.tsx';
import { shared, t } from './text.ts';
import { Verify } from './verify.tsx';

export function Review({ dryRun }: { dryRun: DryRun }): JSX.Element {
  const { id, root, confinement, failure } = dryRun;
  const live = useLive(dryRunRoutes.changes, { params: { id } });
  return (
    <>
      <PageHeader
        title={root.split('/').pop() || root}
        back={{ href: hrefOf('dry-runs'), label: shared('nav.dry-runs') }}
        description={
          <span class="row">
            <Path path={root} /> <StateBadges dryRun={dryRun} />
          </span>
        }
      >
        {live.data && <OnOffButtons dryRun={dryRun} list={live.data} />}
      </PageHeader>
      {confinement === 'unconfined' && <p class="notice bad">{t('confinement.unconfined.about')}</p>}
      {failure && (
        <p class="notice bad">
          {t('failure')} <bdi>{failure}</bdi>
        </p>
      )}
      {dryRun.undoable?.partial && <p class="notice bad">{t('partial')}</p>}
      <Blocked dryRun={dryRun} />
      <Loaded live={live}>{(list) => <Changes dryRun={dryRun} list={list} />}</Loaded>
      <Confinement dryRun={dryRun} />
    </>
  );
}

function Changes({ dryRun, list }: { dryRun: DryRun; list: ChangeList }): JSX.Element {
  // Only what was there when the page opened is ticked: later work must not slip in under a click on Apply.
  const selection = useSignal<Selection>(useMemo(() => suggested(list.changes), []));
  const known = useMemo(() => new Set(list.changes.map(({ id }) => id)), []);
  return (
    <div class="stack">
      <Verify dryRun={dryRun} version={list.version} />
      {list.changes.length === 0 ? (
        <EmptyState title={t('unchanged')}>{t('unchanged.hint')}</EmptyState>
      ) : (
        <Browser dryRun={dryRun} list={list} selection={selection} known={known} />
      )}
      <Decisions dryRun={dryRun} list={list} selection={selection} />
    </div>
  );
}

interface BrowserProps {
  dryRun: DryRun;
  list: ChangeList;
  selection: Signal<Selection>;
  known: Set<string>;
}

function Browser({ dryRun, list: { changes }, selection, known }: BrowserProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const [path, setPath] = useState<string>();
  const shown = (changes.find((change) => change.path === path) ??
    changes.find(({ folded }) => !folded) ??
    changes[0]) as Change;

  const notes = useNotes(dryRun.id);

  function show(change: Change): void {
    known.add(change.id);
    setPath(change.path);
    // The tree stays in view beside a long diff, whose successor should start at its top.
    if ((frame.current?.getBoundingClientRect().top ?? 0) < 0) frame.current?.scrollIntoView();
  }

  return (
    <>
      <div ref={frame} class="browser">
        <FileTree changes={changes} selection={selection} known={known} shown={shown} show={show} />
        <ChangeView
          key={shown.id}
          dryRunId={dryRun.id}
          change={shown}
          look={looksAmong(changes).find((look) => look.changes.includes(shown))}
          selection={selection}
          note={notes?.[shown.id]}
        />
      </div>
      {notes && <AskForNotes dryRunId={dryRun.id} />}
    </>
  );
}
