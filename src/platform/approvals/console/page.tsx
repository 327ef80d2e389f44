import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { api, useLive } from '../../../ui/console/live.ts';
import { ActionButton } from '../../../ui/console/parts/action.tsx';
import { PageHeader } from '../../../ui/console/parts/page-header.tsx';
import { Paged } from '../../../ui/console/parts/paged.tsx';
import { Revealed } from '../../../ui/console/parts/revealed.tsx';
import { EmptyState, Loaded } from '../../../ui/console/parts/states.tsx';
import { now, RelativeTime } from '../../../ui/console/parts/time.tsx';
import { Unready, useProgress } from '../../../ui/console/progress.ts';
import { Slot } from '../../../ui/console/slot.tsx';
import { t as consoleText } from '../../../ui/console/text.ts';
import type { JsonObject } from '../../contract/json.ts';
import { PhoneLink } from '../../passkeys/console/phone-link.tsx';
import type { Approval } from '../contract/approvals.ts';
import { approvalRoutes } from '../contract/routes.ts';
import { NarrowDialog, narrowableOf } from './narrow-dialog.tsx';
import { Asker, Failure, RequestBody, RequestCard, StateBadge } from './request.tsx';
import { t, titleOf } from './words.ts';

export function ApprovalsPage(): JSX.Element {
  const live = useLive(approvalRoutes.list);
  const [approved, setApproved] = useState<Approval>();
  const [lastId, setLastId] = useState<string>();

  async function approve({ id, digest }: Approval, narrow?: JsonObject): Promise<void> {
    setLastId(id);
    setApproved(await api(approvalRoutes.approve, { params: { id }, body: { digest, narrow } }));
  }

  return (
    <>
      <PageHeader title={consoleText('nav.approvals')} description={t('about')} />
      <div role="alert">{lastId && <LastFailure id={lastId} />}</div>
      <Loaded live={live}>
        {(pending) =>
          // The oldest first, so that a new request never slides under the pointer.
          pending.length > 0 ? (
            pending.toReversed().map((approval) => <Pending key={approval.id} approval={approval} approve={approve} />)
          ) : (
            <EmptyState title={t('none')} />
          )
        }
      </Loaded>
      <h2 class="earlier">{t('earlier')}</h2>
      <Paged
        route={approvalRoutes.list}
        query={{ show: 'settled' }}
        cursorOf={({ id }) => id}
        empty={<p class="muted">{t('earlier.none')}</p>}
      >
        {(settled) => (
          <ul class="rows">
            {settled.map((approval) => (
              <Settled key={approval.id} approval={approval} />
            ))}
          </ul>
        )}
      </Paged>
      {approved && (
        <Slot key={approved.id} name="approved" approval={approved} onClose={() => setApproved(undefined)} />
      )}
    </>
  );
}

/** A request leaves the list as soon as it is approved, and may fail well after that. */
function LastFailure({ id }: { id: string }): JSX.Element | null {
  const failure = useLive(approvalRoutes.get, { params: { id } }).data?.failure;
  return failure ? <Failure reason={failure} /> : null;
}

const deny = ({ id }: Approval): Promise<unknown> => api(approvalRoutes.deny, { params: { id } });

interface PendingProps {
  approval: Approval;
  approve(approval: Approval, narrow?: JsonObject): Promise<void>;
}

function Pending({ approval, approve }: PendingProps): JSX.Element {
  const [narrowing, setNarrowing] = useState(false);
  const { progress, unready } = useProgress();
  const lead = (
    <Unready.Provider value={unready}>
      <Slot name="request" approval={approval} />
    </Unready.Provider>
  );
  return (
    <RequestCard approval={approval} lead={lead}>
      <div class="row">
        <ActionButton class="primary" disabled={progress !== 'ready'} action={() => approve(approval)}>
          {t('approve')}
        </ActionButton>
        <ActionButton action={() => deny(approval)}>{t('deny')}</ActionButton>
        <Slot name="requestLinks" approval={approval} />
        {narrowableOf(approval).length > 0 && (
          <button type="button" class="quiet" disabled={progress !== 'ready'} onClick={() => setNarrowing(true)}>
            {t('narrow')}
          </button>
        )}
        <PhoneLink approvalId={approval.id} />
      </div>
      {narrowing && (
        <NarrowDialog
          approval={approval}
          approve={(narrow) => approve(approval, narrow)}
          onClose={() => setNarrowing(false)}
        />
      )}
    </RequestCard>
  );
}

function Settled({ approval }: { approval: Approval }): JSX.Element {
  const { state, spent, expiresAt, decidedAt, createdAt } = approval;
  return (
    <li>
      <details class="settled">
        <summary>
          <Revealed text={titleOf(approval)} /> <StateBadge approval={approval} />
        </summary>
        <div class="stack">
          <p class="muted">
            <Asker approval={approval} /> · <RelativeTime time={decidedAt ?? createdAt} />
          </p>
          <RequestBody approval={approval} />
          <Slot name="requestLinks" approval={approval} />
          {state === 'approved' && !spent && expiresAt > now() && (
            <div class="row">
              <ActionButton action={() => deny(approval)}>{t('take_back')}</ActionButton>
            </div>
          )}
        </div>
      </details>
    </li>
  );
}
