import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Link, LinkTerms } from '../../../protocol/links.ts';
import { LinkEditor } from '../editor/link-editor.tsx';
import { usePreview } from '../editor/preview.ts';
import { PageHeader } from '../parts/page-header.tsx';
import { usePrompt } from '../parts/prompt.tsx';
import { Loaded } from '../parts/states.tsx';
import { hrefOf } from '../route.ts';
import { t } from '../text.ts';
import { editLink } from './dialogs.tsx';

export function EditLink({ link }: { link: Link }): JSX.Element {
  const [start] = useState(link);
  const live = usePreview(link.toolId);
  const { ask, prompt } = usePrompt();
  const href = hrefOf('links', link.id);

  /** Only what the owner changed, so that a top-up made meanwhile is not undone. */
  async function save(terms: Partial<LinkTerms>): Promise<void> {
    const changed = Object.entries(terms).filter(([name, value]) => value !== start[name as keyof LinkTerms]);
    const here = location.hash;
    const edited = await editLink(link, Object.fromEntries(changed), ask);
    // The owner may have moved on while it was being saved.
    if (edited && location.hash === here) location.assign(href);
  }

  return (
    <>
      <PageHeader title={t('edit.title')} description={t('edit.about')} back={{ href, label: link.title }} />
      <Loaded live={live}>
        {(bare) => <LinkEditor bare={bare} start={start} cancelHref={href} submitLabel={t('save')} save={save} />}
      </Loaded>
      {prompt}
    </>
  );
}
