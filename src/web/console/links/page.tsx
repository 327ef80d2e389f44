import type { JSX } from 'preact';
import type { Link } from '../../../protocol/links.ts';
import { useLive } from '../live.ts';
import { PageHeader } from '../parts/page-header.tsx';
import { ErrorState, Loaded } from '../parts/states.tsx';
import { hrefOf, route } from '../route.ts';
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
  const live = useLive<Link>(['links', 'runs', 'tools', 'servers'], `/links/${encodeURIComponent(id)}`);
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
