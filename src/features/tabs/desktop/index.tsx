/** @jsxImportSource react */
import { Button, host, PALETTE_AREA, ROUTES_AREA, useValue } from '@hermes/plugin-sdk';
import type { ComponentProps } from 'preact';
import type { FunctionComponent, ReactNode } from 'react';
import base from '../../../ui/base.css?inline';
import parts from '../../../ui/console/parts/parts.css?inline';
import { ask, type DesktopPart, messages, useLanguage } from '../../../ui/desktop/app.ts';
import { usePolled } from '../../../ui/desktop/use-polled.ts';
import { BrowsersPanel } from '../console/rules/browsers-panel.tsx';
import type { RuleMessages } from '../console/rules/controls.tsx';
import rules from '../console/rules/tab-rules.css?inline';
import { agentRoutes as routes } from '../contract/routes.ts';
import theme from './tabs.css?inline';

const PATH = '/sharelet-browser';
const t = messages<RuleMessages>('tab-rules');
const styles = `@scope (.sharelet-tabs) { ${base} ${parts} ${rules} ${theme} }`;

// Typed for Preact, and built against React here.
const Browsers = BrowsersPanel as unknown as FunctionComponent<ComponentProps<typeof BrowsersPanel>>;

function Settings(): ReactNode {
  const language = useLanguage();
  const profile = useValue(host.state.profile);
  const { value, problem, refresh } = usePolled(routes.rules);
  return (
    <div className="sharelet-tabs" lang={language} dir={language === 'ar' ? 'rtl' : 'ltr'}>
      <style>{styles}</style>
      <div className="stack">
        <h1>{t('desktop.title')}</h1>
        {problem && (
          <p className="notice bad" role="alert">
            {t('failed')} <bdi>{problem}</bdi>
          </p>
        )}
        {value?.browsers.length === 0 && <p className="notice">{t('desktop.unpaired')}</p>}
        {value && value.browsers.length > 0 && (
          <Browsers
            key={profile}
            t={t}
            language={language}
            browsers={value.browsers}
            choose={(id) => ask(routes.choose, { params: { id } }).finally(refresh)}
            change={(id, body) => ask(routes.changeRules, { params: { id }, body }).finally(refresh)}
          />
        )}
      </div>
    </div>
  );
}

function TabsSection(): ReactNode {
  return (
    <Button size="sm" variant="outline" onClick={() => host.navigate(PATH)}>
      {t('desktop.title')}
    </Button>
  );
}

/** Under Settings, Plugins where the app has that, and always as a page of its own. */
const tabs: DesktopPart = {
  Section: TabsSection,
  register(ctx) {
    const render = () => <Settings />;
    const title = t('desktop.title');
    ctx.registerSettingsPage?.({ id: 'browser', title, icon: 'browser', render });
    ctx.register({ id: 'browser-page', area: ROUTES_AREA, data: { path: PATH }, render });
    ctx.register({
      id: 'browser-settings',
      area: PALETTE_AREA,
      data: { id: 'sharelet.browser', label: title, keywords: ['sharelet', 'tabs'], run: () => host.navigate(PATH) },
    });
  },
};

export default tabs;
