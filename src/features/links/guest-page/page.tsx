import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { JsonSchema } from '../../../platform/contract/json.ts';
import { formatDateTime, formatRelative } from '../../../ui/format.ts';
import { LanguagePicker } from '../../../ui/language-picker.tsx';
import type { GuestLink } from '../contract/links.ts';
import { useDraftedForm } from './drafted-form.ts';
import { Lazy } from './lazy.tsx';
import { isEnding } from './link-watch.ts';
import { RunForm } from './run-form.tsx';
import { RunView } from './run-view.tsx';
import { offlineState, StateNotice, StateScreen } from './states.tsx';
import { uploaderFor } from './uploader.ts';
import type { Visit } from './visit.ts';
import { t } from './words.ts';

const loadProgramPanel = (): Promise<typeof import('./program/panel.tsx')> => import('./program/panel.tsx');

export function GuestPage({ visit }: { visit?: Visit }): JSX.Element {
  return (
    <div class="guest">
      <main class="stack">{visit ? <LinkPage visit={visit} /> : <StateScreen state="missing" />}</main>
      <footer>
        <span class="muted">{t('sharedWith')}</span>
        <LanguagePicker />
      </footer>
    </div>
  );
}

function LinkPage({ visit }: { visit: Visit }): JSX.Element {
  const link = visit.watch.link.value;
  const schema = visit.watch.schema.value;
  const obstacle = visit.watch.obstacle.value;
  const state = isEnding(obstacle) || !visit.connection.offline.value ? obstacle : offlineState();
  useEffect(() => {
    if (link) document.title = link.title;
  }, [link?.title]);

  if (!link) {
    if (state) return <StateScreen state={state} />;
    return (
      <p class="muted guest-loading" role="status">
        {t('loading')}
      </p>
    );
  }
  // The last run of a link uses it up, which is no news to the guest who is waiting for that run.
  const notice = state && !(state === 'exhausted' && visit.runner.busy.value) && <StateNotice state={state} />;
  return (
    <>
      <Heading link={link} ended={isEnding(obstacle)} />
      {schema ? (
        <Workspace visit={visit} link={link} schema={schema} notice={notice} />
      ) : (
        <>
          {notice}
          <RunView visit={visit} />
        </>
      )}
    </>
  );
}

function Heading({ link, ended }: { link: GuestLink; ended: boolean }): JSX.Element {
  const expiry = Date.parse(link.expiresAt);
  return (
    <header>
      <h1>
        <bdi>{link.title}</bdi>
      </h1>
      {link.description && (
        <p class="guest-description">
          <bdi>{link.description}</bdi>
        </p>
      )}
      {!ended && (
        <div class="row">
          <span class="badge">{t('runsLeft', { count: link.runsLeft })}</span>
          <time class="badge" dateTime={link.expiresAt} title={formatDateTime(expiry)}>
            {t('expires', { when: formatRelative(expiry) })}
          </time>
        </div>
      )}
    </header>
  );
}

interface WorkspaceProps {
  visit: Visit;
  link: GuestLink;
  schema: JsonSchema;
  notice: JSX.Element | false | undefined;
}

function Workspace({ visit, link, schema, notice }: WorkspaceProps): JSX.Element {
  const { connection, memory, watch } = visit;
  const [programOpen, setProgramOpen] = useState(false);
  const form = useDraftedForm(schema, {
    draft: () => memory.read('draft'),
    save: (draft) => memory.write('draft', draft),
    upload: uploaderFor(connection, () => watch.refresh()),
  });
  const ended = isEnding(watch.obstacle.value);
  return (
    <>
      {ended ? notice : <RunForm visit={visit} form={form} notice={notice} />}
      <RunView visit={visit} />
      {!ended && (
        <details class="guest-program" onToggle={(event) => setProgramOpen(event.currentTarget.open)}>
          <summary>{t('program')}</summary>
          {programOpen && (
            <Lazy load={loadProgramPanel}>
              {({ ProgramPanel }) => <ProgramPanel connection={connection} link={link} form={form} />}
            </Lazy>
          )}
        </details>
      )}
    </>
  );
}
