import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Refusal } from '../../../platform/contract/errors.ts';
import type { JsonObject } from '../../../platform/contract/json.ts';
import { FormFields } from '../../../ui/form/index.ts';
import type { Answer } from '../../servers/contract/tools.ts';
import type { Run } from '../contract/runs.ts';
import { useDraftedForm } from './drafted-form.ts';
import type { Visit } from './visit.ts';
import { t } from './words.ts';

interface Props {
  visit: Visit;
  runId: string;
  question: NonNullable<Run['question']>;
}

/** What a tool asks in mid-run. Give it a new `key` for each question. */
export function Question({ visit: { runner, memory }, runId, question }: Props): JSX.Element {
  const [state, setState] = useState<'sending' | 'refused'>();
  // Each update of the run brings a new copy of the same schema.
  const schema = useMemo(() => question.schema, []);
  const form = useDraftedForm(schema, {
    draft: () => (memory.read('answer')?.questionId === question.id ? memory.read('answer')?.draft : undefined),
    save: (draft) => memory.write('answer', { questionId: question.id, draft }),
  });

  function send(answer: Answer): void {
    if (state === 'sending') return;
    setState('sending');
    runner.answer(runId, question.id, answer).catch(({ details }: Refusal) => {
      setState('refused');
      form.showErrors(details.fields ?? []);
    });
  }

  function accept(event: Event): void {
    event.preventDefault();
    const read = form.read();
    if ('value' in read) send({ action: 'accept', content: read.value as JsonObject });
  }

  return (
    <form class="stack" noValidate onSubmit={accept}>
      <p class="guest-question" dir="auto">
        {question.message}
      </p>
      <FormFields form={form} />
      {state === 'refused' && (
        <p class="notice warn" role="alert">
          {t('question.refused')}
        </p>
      )}
      <div class="row">
        <button type="submit" class="primary" aria-disabled={state === 'sending'}>
          {t('question.accept')}
        </button>
        <button type="button" aria-disabled={state === 'sending'} onClick={() => send({ action: 'decline' })}>
          {t('question.decline')}
        </button>
      </div>
    </form>
  );
}
