import type { JSX } from 'preact';
import { useLive } from '../../../../ui/console/live.ts';
import { ActionButton } from '../../../../ui/console/parts/action.tsx';
import type { Ask } from '../../../../ui/console/parts/prompt.tsx';
import { Loaded } from '../../../../ui/console/parts/states.tsx';
import { hrefOf } from '../../../../ui/console/route.ts';
import { useServerOf } from '../../../servers/console/confinement/server.ts';
import { heldTools } from '../../../servers/contract/routes.ts';
import type { Link } from '../../contract/links.ts';
import { HeldTools } from '../share/held-tools.tsx';
import { t } from '../text.ts';
import { editLink } from './dialogs.tsx';
import { isOver } from './status.tsx';
import { confinedFailure, LinkTrouble } from './trouble.tsx';

interface Props {
  link: Link;
  ask: Ask;
}

/** Why guests cannot run this link now, and what would let them. */
export function LinkNotice({ link, ask }: Props): JSX.Element {
  const server = useServerOf(link.toolId);
  const isExplained = link.status === 'active' && confinedFailure({ link, server }) !== undefined;
  return (
    <>
      {!isExplained && <StatusNotice link={link} ask={ask} />}
      {!isOver(link) && <LinkTrouble link={link} server={server} />}
    </>
  );
}

function StatusNotice({ link, ask }: Props): JSX.Element | null {
  const { status, hold } = link;
  if (status !== 'active' && status !== 'held') {
    return <p class={isOver(link) ? 'notice' : 'notice warn'}>{t(`notice.${status}`)}</p>;
  }
  if (hold === 'tool_changed') return <ToolChange toolId={link.toolId} />;
  if (hold === 'confinement') return null;
  if (hold) {
    return (
      <div class="notice warn with-action">
        <p>{t(`notice.${hold}`)}</p>
        {hold === 'confirmation' ? (
          <ActionButton class="primary" action={() => editLink(link, {}, ask)}>
            {t('notice.confirm')}
          </ActionButton>
        ) : (
          <a class="button primary" href={hrefOf('links', link.id, 'edit')}>
            {t('edit.title')}
          </a>
        )}
      </div>
    );
  }
  if (link.toolAvailable) return null;
  return (
    <p class="notice bad">
      {t('refusal.tool_unavailable')} <a href={hrefOf('servers')}>{t('nav.servers')}</a>
    </p>
  );
}

function ToolChange({ toolId }: { toolId: string }): JSX.Element {
  const live = useLive(heldTools.list);
  return (
    <>
      <p class="notice warn">{t('notice.tool_changed')}</p>
      <Loaded live={live}>{(held) => <HeldTools held={held.filter(({ id }) => id === toolId)} />}</Loaded>
    </>
  );
}
