import type { JSX } from 'preact';
import { Refusal } from '../../../../platform/contract/errors.ts';
import type { CeilingName } from '../../../../platform/contract/limits.ts';
import { Dialog } from '../../../../ui/console/parts/dialog.tsx';
import type { Ask } from '../../../../ui/console/parts/prompt.tsx';
import { Revealed } from '../../../../ui/console/parts/revealed.tsx';
import { ReachSentence } from '../../../servers/console/confinement/guest-reach.tsx';
import { HoldCause, UnconfineButton } from '../../../servers/console/confinement/hold.tsx';
import { t as confinementText } from '../../../servers/console/confinement/text.ts';
import type { ConfinementHold } from '../../../servers/contract/confinement.ts';
import type { LinkPreview } from '../../contract/links.ts';
import type { LinkRequest } from '../../contract/requests.ts';
import { fetchPreview } from '../editor/preview.ts';
import { t } from '../text.ts';

type Consent = Pick<LinkRequest, 'confirm' | 'ceiling'>;
type Shortfall = { name: CeilingName; left: number; needed: number };

/**
 * Sends a request that lends a tool, and puts to the owner whatever the service wants agreed first.
 * Resolves to `undefined` when they decline.
 */
export async function withConsent<T>(
  { toolId, inputs }: Pick<LinkRequest, 'toolId' | 'inputs'>,
  ask: Ask,
  send: (consent: Consent) => Promise<T>,
): Promise<T | undefined> {
  const consent: Consent = {};
  for (;;) {
    try {
      return await send(consent);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === 'confirmation_required') {
        const preview = await fetchPreview(toolId, inputs);
        consent.confirm = await ask<string>((answer) => <ConfirmTool preview={preview} answer={answer} />);
        if (!consent.confirm) return undefined;
      } else if (error.code === 'not_shareable' && error.details.data?.reason) {
        const { tool, confinementHold: hold } = await fetchPreview(toolId, inputs);
        if (!hold) throw error;
        if (!(await ask<true>((answer) => <Unconfinable server={tool.server} hold={hold} answer={answer} />)))
          return undefined;
      } else if (error.code === 'ceiling_too_low' && !consent.ceiling) {
        const shortfall = error.details.data as Shortfall;
        consent.ceiling = await ask<Consent['ceiling']>((answer) => <RaiseCeiling {...shortfall} answer={answer} />);
        if (!consent.ceiling) return undefined;
      } else throw error;
    }
  }
}

/** Answers with the fingerprint of the very definition that it shows. */
function ConfirmTool({ preview, answer }: { preview: LinkPreview; answer(fingerprint?: string): void }): JSX.Element {
  const { tool, reach, confinementHold: hold } = preview;
  const isInHermes = reach?.kind === 'hermes';
  return (
    <Dialog title={isInHermes ? confinementText('hermes.title') : t('confirm.title')} onClose={() => answer()}>
      {isInHermes && <ReachSentence reach={reach} />}
      <div class="quoted-tool">
        <strong>
          <Revealed text={tool.title} />
        </strong>{' '}
        <code class="muted">
          <Revealed text={tool.id} />
        </code>
        <p class="muted" dir="auto">
          <Revealed text={tool.description} />
        </p>
      </div>
      <p>{t('confirm.meaning')}</p>
      {!isInHermes && <ReachSentence reach={reach} />}
      {hold && (
        <div class="notice warn">
          <HoldCause hold={hold} />
        </div>
      )}
      <div class="row actions">
        <button type="button" onClick={() => answer()}>
          {t('cancel')}
        </button>
        <button type="button" class="primary" onClick={() => answer(tool.fingerprint)}>
          {t('confirm.yes')}
        </button>
      </div>
    </Dialog>
  );
}

interface UnconfinableProps {
  server: string;
  hold: ConfinementHold;
  answer(isUnconfined?: true): void;
}

function Unconfinable({ server, hold, answer }: UnconfinableProps): JSX.Element {
  return (
    <Dialog title={confinementText('refused.title')} onClose={() => answer()}>
      <HoldCause hold={hold} />
      <div class="row actions">
        <UnconfineButton server={server} onDone={() => answer(true)} />
        <button type="button" class="primary" onClick={() => answer()}>
          {t('cancel')}
        </button>
      </div>
    </Dialog>
  );
}

function RaiseCeiling({
  name,
  left,
  needed,
  answer,
}: Shortfall & { answer(choice?: Consent['ceiling']): void }): JSX.Element {
  return (
    <Dialog title={t('ceiling.low.title')} onClose={() => answer()}>
      <p>{t(`ceiling.low.${name}`, { left, needed })}</p>
      <p class="muted">{t('ceiling.low.if_kept')}</p>
      <div class="row actions">
        <button type="button" onClick={() => answer('keep')}>
          {t('ceiling.low.keep')}
        </button>
        <button type="button" class="primary" onClick={() => answer('raise')}>
          {t('ceiling.low.raise')}
        </button>
      </div>
    </Dialog>
  );
}
