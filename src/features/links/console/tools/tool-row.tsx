import type { JSX } from 'preact';
import { api } from '../../../../ui/console/live.ts';
import { ActionError, useAction } from '../../../../ui/console/parts/action.tsx';
import type { Ask } from '../../../../ui/console/parts/prompt.tsx';
import { hrefOf } from '../../../../ui/console/route.ts';
import type { ListedTool } from '../../contract/links.ts';
import { linkRoutes } from '../../contract/routes.ts';
import { fetchPreview } from '../editor/preview.ts';
import { withConsent } from '../share/consent.tsx';
import { LinksReady } from '../share/links-ready.tsx';
import { leftOutInputs } from '../share/outline.ts';
import { t } from '../text.ts';
import { Obstacle, RiskBadge } from './risk.tsx';

export function ToolRow({ tool, ask }: { tool: ListedTool; ask: Ask }): JSX.Element {
  const optionsHref = hrefOf('tools', 'share', tool.id);
  const share = useAction(async () => {
    const preview = await fetchPreview(tool.id);
    const [problem] = preview.problems;
    if (problem) return location.assign(`${optionsHref}?${new URLSearchParams({ input: problem.pointer })}`);
    const link = await withConsent({ toolId: tool.id }, ask, (consent) =>
      api(linkRoutes.create, { body: { toolId: tool.id, ...consent } }),
    );
    if (link) ask((close) => <LinksReady links={[link]} leftOut={leftOutInputs(preview, {})} onClose={close} />);
  });
  return (
    <li class="tool">
      <div>
        <div class="row">
          <h3>
            <bdi>{tool.title}</bdi>
          </h3>
          <RiskBadge tool={tool} />
        </div>
        {tool.description && (
          <p class="muted clamped" dir="auto">
            {tool.description}
          </p>
        )}
        <Obstacle tool={tool} />
      </div>
      {tool.shareable && (
        <div class="row">
          <a class="button small plain" href={optionsHref} aria-label={t('tools.options_for', { tool: tool.title })}>
            {t('tools.options')}
          </a>
          <button
            type="button"
            class="small share"
            aria-label={t('tools.share_tool', { tool: tool.title })}
            aria-disabled={share.busy}
            onClick={() => share.run()}
          >
            {t('tools.share')}
          </button>
        </div>
      )}
      <ActionError error={share.error} />
    </li>
  );
}
