import type { JSX } from 'preact';
import { useLive } from '../../../../ui/console/live.ts';
import { PageHeader } from '../../../../ui/console/parts/page-header.tsx';
import { ErrorState, Loaded } from '../../../../ui/console/parts/states.tsx';
import { hrefOf, route } from '../../../../ui/console/route.ts';
import { linkRoutes } from '../../contract/routes.ts';
import { t } from '../text.ts';
import { LinkDetail } from './detail.tsx';
import { EditLink } from './edit.tsx';
import { LinkList } from './list.tsx';
import './links.css';

export function LinksPage(): JSX.Element {
  const [id, view] = route.value.path;
  return id ? <OneLink key={id} id={id} editing={view === 'edit'} /> : <LinkList />;
}

function OneLink({ id, editing }: { id: string; editing: boolean }): JSX.Element {
  const live = useLive(linkRoutes.get, { params: { id } });
  if (!live.data && live.error) {
    return (
      <>
        <PageHeader title={t('address.label')} back={{ href: hrefOf('links'), label: t('nav.links') }} />
        <ErrorState error={live.error} retry={live.reload} />
      </>
    );
  }
  return <Loaded live={live}>{(link) => (editing ? <EditLink link={link} /> : <LinkDetail link={link} />)}</Loaded>;
}
