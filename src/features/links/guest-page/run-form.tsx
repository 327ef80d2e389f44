import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { Refusal } from '../../../platform/contract/errors.ts';
import { type Form, FormFields } from '../../../ui/form/index.ts';
import { loadResultView } from './run-view.tsx';
import type { Visit } from './visit.ts';
import { t, wordFor } from './words.ts';

interface Props {
  visit: Visit;
  form: Form;
  /** The link's own state, shown beside the button that it affects. */
  notice: ComponentChildren;
}

export function RunForm({ visit: { runner, watch }, form, notice }: Props): JSX.Element {
  const obstacle = watch.obstacle.value;
  const setback = runner.setback.value;
  const blocked = Boolean(obstacle) || runner.busy.value || Boolean(form.uploading.value);
  // The link's state explains the refusal, and unlike the refusal it goes away when it is no longer true.
  useEffect(() => {
    if (obstacle) runner.setback.value = undefined;
  }, [obstacle, setback]);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (blocked || runner.busy.value) return;
    const read = form.read();
    if ('errors' in read) return;
    // Fetched while the tool works. A failure shows when the result does.
    loadResultView().catch(() => {});
    const outcome = await runner.start(read.value);
    if (!(outcome instanceof Refusal)) return outcome && form.forgetUploads();
    if (outcome.code === 'invalid_input') form.showErrors(outcome.details.fields ?? []);
  }

  return (
    <form class="card stack" noValidate onSubmit={submit}>
      {watch.link.value?.askEachRun && (
        <p class="notice warn" role="status">
          {t('asksOwner')}
        </p>
      )}
      <FormFields form={form} />
      {notice}
      {setback && !obstacle && (
        <p class="notice warn" role="alert">
          {wordFor('refusal', setback) ?? t('refusal.other')}
        </p>
      )}
      <div class="guest-submit">
        <button type="submit" class="primary" aria-disabled={blocked}>
          {t(form.uploading.value ? 'uploading' : 'run')}
        </button>
        <p class="muted">{t('privacy')}</p>
      </div>
    </form>
  );
}
