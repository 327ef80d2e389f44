import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { limits } from '../../../../platform/contract/limits.ts';
import { api } from '../../../../ui/console/live.ts';
import { PageHeader, Section } from '../../../../ui/console/parts/page-header.tsx';
import { usePrompt } from '../../../../ui/console/parts/prompt.tsx';
import { Loaded } from '../../../../ui/console/parts/states.tsx';
import { Switch } from '../../../../ui/console/parts/switch.tsx';
import { type Reading, typed, typedDuration } from '../../../../ui/console/parts/typed.ts';
import { DurationField, TypedField } from '../../../../ui/console/parts/typed-field.tsx';
import { hrefOf, route } from '../../../../ui/console/route.ts';
import { linkDefaults, linkLimits } from '../../contract/limits.ts';
import type { Link, LinkPreview, LinkTerms } from '../../contract/links.ts';
import { linkRoutes } from '../../contract/routes.ts';
import { LinkEditor } from '../editor/link-editor.tsx';
import { usePreview } from '../editor/preview.ts';
import { withConsent } from '../share/consent.tsx';
import { LinksReady } from '../share/links-ready.tsx';
import { leftOutInputs } from '../share/outline.ts';
import { t } from '../text.ts';
import { Obstacle, RiskBadge } from './risk.tsx';

export function ShareOptionsPage({ toolId }: { toolId: string }): JSX.Element {
  const live = usePreview(toolId);
  const tool = live.data?.tool;
  return (
    <>
      <PageHeader
        title={t('tools.share_tool', { tool: tool?.title ?? toolId })}
        back={{ href: hrefOf('tools'), label: t('nav.tools') }}
        description={
          <>
            {tool && <RiskBadge tool={tool} />} <bdi>{toolId}</bdi>
          </>
        }
      />
      <Loaded live={live}>
        {(bare) => (bare.tool.shareable ? <NewLink bare={bare} /> : <Obstacle tool={bare.tool} />)}
      </Loaded>
    </>
  );
}

function NewLink({ bare }: { bare: LinkPreview }): JSX.Element {
  const { ask, prompt } = usePrompt();
  const life = useMemo(() => typedDuration(linkDefaults.lifeSeconds, limits.maxLifeSeconds), []);
  const names = useMemo(() => typed('', readNames, true), []);
  const localOnly = useSignal(false);
  const holders = names.reading.value.value;
  const toolId = bare.tool.id;

  async function create(terms: Partial<LinkTerms>, preview: LinkPreview): Promise<void> {
    const request = { ...terms, toolId, lifeSeconds: life.reading.value.value, localOnly: localOnly.value };
    const links = await withConsent<[Link, ...Link[]]>(request, ask, async (consent) =>
      holders
        ? api(linkRoutes.createNamed, { body: { ...request, ...consent, holders } })
        : [await api(linkRoutes.create, { body: { ...request, ...consent } })],
    );
    if (!links) return;
    const leftOut = leftOutInputs(preview, terms.inputs ?? {});
    ask(() => <LinksReady links={links} leftOut={leftOut} onClose={() => location.assign(hrefOf('links'))} />);
  }

  const audience = (
    <Section title={t('audience.title')}>
      <Switch value={localOnly} hint={t('address.local_only')}>
        {t('links.local')}
      </Switch>
      <TypedField label={t('audience.names')} hint={t('audience.names.hint')} value={names} rows={2} />
    </Section>
  );
  return (
    <>
      <LinkEditor
        bare={bare}
        start={{ ...linkDefaults, title: bare.guest.title, description: bare.guest.description }}
        leadTo={route.value.query.get('input') ?? undefined}
        expiry={<DurationField label={t('terms.life')} value={life} />}
        audience={audience}
        cancelHref={hrefOf('tools')}
        submitLabel={t('terms.create', { count: holders?.length ?? 1 })}
        save={create}
      />
      {prompt}
    </>
  );
}

/** One a line, as a comma may be part of a name. */
function readNames(text: string): Reading<string[]> {
  const names = text
    .split('\n')
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
  if (names.length > linkLimits.namedLinksAtOnce)
    return { fault: t('audience.too_many', { limit: linkLimits.namedLinksAtOnce }) };
  const name = names.find((each, index) => names.indexOf(each) < index);
  if (name) return { fault: t('audience.twice', { name }) };
  const isTooLong = names.some(({ length }) => length > limits.titleLength);
  return isTooLong ? { fault: t('audience.too_long', { limit: limits.titleLength }) } : { value: names };
}
