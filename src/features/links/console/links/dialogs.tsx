import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { limits } from '../../../../platform/contract/limits.ts';
import { api } from '../../../../ui/console/live.ts';
import { ConfirmDialog, FormDialog } from '../../../../ui/console/parts/dialog.tsx';
import { type Ask, usePrompt } from '../../../../ui/console/parts/prompt.tsx';
import { typedDuration, typedNumber } from '../../../../ui/console/parts/typed.ts';
import { DurationField, TypedField } from '../../../../ui/console/parts/typed-field.tsx';
import { formatDateTime } from '../../../../ui/format.ts';
import { linkDefaults, linkLimits } from '../../contract/limits.ts';
import type { Link } from '../../contract/links.ts';
import type { LinkEdit } from '../../contract/requests.ts';
import { linkRoutes } from '../../contract/routes.ts';
import { withConsent } from '../share/consent.tsx';
import { t } from '../text.ts';

interface Props {
  link: Link;
  onClose(): void;
}

/** Resolves to `undefined` when the owner declines a question that the edit raises. */
export function editLink(link: Link, edit: LinkEdit, ask: Ask): Promise<Link | undefined> {
  return withConsent(link, ask, (consent) =>
    api(linkRoutes.edit, { params: { id: link.id }, body: { ...edit, ...consent } }),
  );
}

export function CloseLink({ link, onClose }: Props): JSX.Element {
  return (
    <ConfirmDialog
      title={t('close.title')}
      confirmLabel={t('close.yes')}
      danger
      action={() => api(linkRoutes.close, { params: { id: link.id } })}
      onClose={onClose}
    >
      <p>
        <strong>
          <bdi>{link.title}</bdi>
        </strong>{' '}
        <bdi class="muted">{link.holder}</bdi>
      </p>
      <p>{t('close.meaning')}</p>
    </ConfirmDialog>
  );
}

export function RotateLink({ link, onClose }: Props): JSX.Element {
  return (
    <ConfirmDialog
      title={t('rotate.title')}
      confirmLabel={t('link.rotate')}
      danger
      action={() => api(linkRoutes.rotate, { params: { id: link.id } })}
      onClose={onClose}
    >
      <p>{t('rotate.meaning')}</p>
    </ConfirmDialog>
  );
}

export function TopUp({ link, onClose }: Props): JSX.Element {
  const { ask, prompt } = usePrompt();
  const room = linkLimits.runs - link.runsLimit;
  const runs = useMemo(() => typedNumber(Math.min(linkDefaults.runsLimit, room), { min: 1, max: room }), []);
  const addRuns = runs.reading.value.value;
  async function topUp(): Promise<void> {
    if (addRuns !== undefined && (await editLink(link, { addRuns }, ask))) onClose();
  }
  return (
    <>
      <FormDialog title={t('link.top_up')} submitLabel={t('link.top_up')} action={topUp} onClose={onClose}>
        <TypedField
          kind="number"
          label={t('top_up.runs')}
          hint={t('top_up.after', { left: Math.max(0, link.runsLimit + (addRuns ?? 0) - link.runsUsed) })}
          value={runs}
          autofocus
        />
      </FormDialog>
      {prompt}
    </>
  );
}

export function Extend({ link, onClose }: Props): JSX.Element {
  const { ask, prompt } = usePrompt();
  const from = Math.max(link.expiresAt, Date.now());
  const time = useMemo(
    () => typedDuration(linkDefaults.lifeSeconds, limits.maxLifeSeconds - (from - Date.now()) / 1000),
    [],
  );
  const addSeconds = time.reading.value.value;
  async function extend(): Promise<void> {
    if (addSeconds !== undefined && (await editLink(link, { addSeconds }, ask))) onClose();
  }
  return (
    <>
      <FormDialog title={t('link.extend')} submitLabel={t('link.extend')} action={extend} onClose={onClose}>
        <DurationField
          label={t('extend.by')}
          hint={t('terms.until', { date: formatDateTime(from + (addSeconds ?? 0) * 1000) })}
          value={time}
          autofocus
        />
      </FormDialog>
      {prompt}
    </>
  );
}
