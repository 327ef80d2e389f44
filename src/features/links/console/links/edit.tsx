import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useEdit } from '../../../../ui/console/parts/edit.ts';
import { PageHeader } from '../../../../ui/console/parts/page-header.tsx';
import { usePrompt } from '../../../../ui/console/parts/prompt.tsx';
import { Loaded } from '../../../../ui/console/parts/states.tsx';
import { hrefOf } from '../../../../ui/console/route.ts';
import type { Link, LinkPreview, LinkTerms } from '../../contract/links.ts';
import { editOfParts, partsOfLink } from '../../contract/requests.ts';
import { LinkEditor } from '../editor/link-editor.tsx';
import { usePreview } from '../editor/preview.ts';
import { t } from '../text.ts';
import { editLink } from './dialogs.tsx';
import { describeLinkPart, overridesAccess } from './moved-parts.ts';

export function EditLink({ link }: { link: Link }): JSX.Element {
  const live = usePreview(link.toolId);
  const href = hrefOf('links', link.id);
  return (
    <>
      <PageHeader title={t('edit.title')} description={t('edit.about')} back={{ href, label: link.title }} />
      <Loaded live={live}>{(bare) => <EditForm link={link} bare={bare} href={href} />}</Loaded>
    </>
  );
}

function EditForm({ link, bare, href }: { link: Link; bare: LinkPreview; href: string }): JSX.Element {
  const [start] = useState(link);
  const { ask, prompt } = usePrompt();
  const pointers = [...bare.outline.map(({ pointer }) => pointer), ...Object.keys(start.inputs)];
  const edit = useEdit({
    saved: partsOfLink(start, pointers),
    describe: (name, now) => describeLinkPart(bare.outline, name, now),
    overrides: overridesAccess,
  });

  async function save(terms: Partial<LinkTerms>): Promise<void> {
    const here = location.hash;
    const edited = await edit(partsOfLink(terms, pointers), (changed, seen) =>
      editLink(link, { ...editOfParts(changed), seen }, ask),
    );
    // The owner may have moved on while it was being saved.
    if (edited && location.hash === here) location.assign(href);
  }

  return (
    <>
      <LinkEditor bare={bare} start={start} cancelHref={href} submitLabel={t('save')} save={save} />
      {prompt}
    </>
  );
}
