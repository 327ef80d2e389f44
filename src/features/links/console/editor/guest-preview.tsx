import type { JSX } from 'preact';
import { useId, useMemo } from 'preact/hooks';
import type { JsonSchema } from '../../../../platform/contract/json.ts';
import { createForm, FormFields } from '../../../../ui/form/index.ts';
import { messages } from '../../../../ui/i18n.ts';
import type guest from '../../locales/en/guest.json';
import { t } from '../text.ts';
import type { TermsDraft } from './terms-draft.ts';

const guestText = messages<typeof guest>('guest');

interface Props {
  terms: TermsDraft;
  schema: JsonSchema;
  asksOwner: boolean;
}

/** The guest's own form, drawn from the schema that the service would send. It runs nothing. */
export function GuestPreview({ terms, schema, asksOwner }: Props): JSX.Element {
  const titleId = useId();
  const form = useMemo(() => createForm(schema), [JSON.stringify(schema)]);
  return (
    <section class="guest-preview" aria-labelledby={titleId}>
      <h2 id={titleId}>{t('preview.title')}</h2>
      <div class="stack preview-frame">
        <div class="stack tight">
          <p class="preview-title" dir="auto">
            {terms.title.text}
          </p>
          <p class="muted" dir="auto">
            {terms.description.text}
          </p>
        </div>
        <div class="card stack">
          {asksOwner && <p class="notice warn">{guestText('asksOwner')}</p>}
          <FormFields form={form} />
          <button type="button" class="primary" disabled>
            {guestText('run')}
          </button>
        </div>
      </div>
    </section>
  );
}
