import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { RequestCard } from '../../platform/approvals/console/request.tsx';
import { t as approvalText } from '../../platform/approvals/console/words.ts';
import type { Client } from '../../platform/contract/client.ts';
import { Refusal } from '../../platform/contract/errors.ts';
import { limits } from '../../platform/contract/limits.ts';
import { answerWithPasskey } from '../../platform/passkeys/console/ceremony.ts';
import { t } from '../../platform/passkeys/console/words.ts';
import {
  awaitsOutcome,
  grouped,
  type SignRequest,
  type SignSubject,
} from '../../platform/passkeys/contract/passkeys.ts';
import { signRoutes } from '../../platform/passkeys/contract/routes.ts';
import { ActionError, useAction } from '../../ui/console/parts/action.tsx';
import { Revealed } from '../../ui/console/parts/revealed.tsx';
import { ErrorState, Loading } from '../../ui/console/parts/states.tsx';
import { Unready, useProgress } from '../../ui/console/progress.ts';
import { Slot } from '../../ui/console/slot.tsx';
import { LanguagePicker } from '../../ui/language-picker.tsx';
import { ChangeCard } from './change.tsx';

/** One request, and the two answers to it. */
export function SignPage({ link }: { link: Client }): JSX.Element {
  const [request, setRequest] = useState<SignRequest>();
  const read = useAction(async () => setRequest(await link(signRoutes.read)));
  useEffect(() => void read.run(), []);
  useEffect(() => {
    if (!request || !awaitsOutcome(request)) return;
    // The link ends after a while, and the page then stays as it is.
    link(signRoutes.read, { query: { wait: limits.heldRequestSeconds, for: 'outcome' } }).then(setRequest, () => {});
  }, [request]);
  const isGone = read.error instanceof Refusal && read.error.status === 404;
  return (
    <main class="sign stack">
      <span class="brand">Sharelet</span>
      <div role="status">
        <h1>{isGone ? t('page.ended') : headingOf(request)}</h1>
      </div>
      {request && <Described link={link} request={request} onAnswer={setRequest} />}
      {!request && !isGone && (read.error ? <ErrorState error={read.error} retry={read.run} /> : <Loading />)}
      <LanguagePicker />
    </main>
  );
}

function headingOf(request: SignRequest | undefined): string {
  const { state = 'open', subject } = request ?? {};
  if (subject?.type === 'approval' && subject.approval.state === 'failed') return approvalText('state.failed');
  if (subject?.type === 'approval' && subject.approval.state === 'running') return approvalText('state.running');
  if (subject?.type === 'enrolment' && state === 'open') return t('add');
  return t(subject?.type === 'enrolment' && state === 'signed' ? 'page.made' : `page.${state}`);
}

interface DescribedProps {
  link: Client;
  request: SignRequest;
  onAnswer(request: SignRequest): void;
}

/** Nothing can be signed while a part that describes it is missing. It can always be denied. */
function Described({ link, request: { state, subject }, onAnswer }: DescribedProps): JSX.Element {
  const { progress, unready } = useProgress();
  const { run, busy, error } = useAction(async (isYes: boolean) =>
    onAnswer(await (isYes ? answerWithPasskey(link) : link(signRoutes.deny))),
  );
  return (
    <Unready.Provider value={unready}>
      <Subject subject={subject}>
        {state === 'open' && (
          <>
            <div class="row">
              <button
                type="button"
                class="primary"
                disabled={progress !== 'ready'}
                aria-disabled={busy}
                onClick={() => run(true)}
              >
                {t(subject.type === 'enrolment' ? 'make' : 'sign')}
              </button>
              <button type="button" aria-disabled={busy} onClick={() => run(false)}>
                {approvalText('deny')}
              </button>
            </div>
            <ActionError error={error} />
          </>
        )}
      </Subject>
    </Unready.Provider>
  );
}

function Subject({ subject, children }: { subject: SignSubject; children: ComponentChildren }): JSX.Element {
  if (subject.type === 'approval') {
    return (
      <RequestCard
        approval={subject.approval}
        lead={<Slot name="signedRequest" approval={subject.approval} effect={subject.effect} />}
      >
        {children}
      </RequestCard>
    );
  }
  if (subject.type === 'enrolment') {
    return (
      <div class="card stack">
        <h2>
          <Revealed text={subject.name} />
        </h2>
        {subject.keyId && (
          <>
            <p>{t('page.compare')}</p>
            <code class="command" dir="ltr">
              {grouped(subject.keyId)}
            </code>
          </>
        )}
        {children}
      </div>
    );
  }
  return <ChangeCard change={subject}>{children}</ChangeCard>;
}
