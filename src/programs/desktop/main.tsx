/** @jsxImportSource react */
import { host, PALETTE_AREA, PANES_AREA, type PluginContext, ROUTES_AREA } from '@hermes/plugin-sdk';
import { connect } from '../../ui/desktop/app.ts';
import { Pane, t } from './pane.tsx';
import { parts } from './parts.ts';

export default {
  id: 'sharelet',
  name: 'Sharelet',
  register(ctx: PluginContext): void {
    connect(ctx);
    const render = () => <Pane />;
    ctx.register({
      id: 'pane',
      area: PANES_AREA,
      title: 'Sharelet',
      data: { placement: 'right', width: '300px' },
      render,
    });
    ctx.register({ id: 'page', area: ROUTES_AREA, data: { path: '/sharelet' }, render });
    ctx.register({
      id: 'show',
      area: PALETTE_AREA,
      data: { id: 'sharelet.show', label: t('palette'), keywords: ['sharelet'], run: () => host.navigate('/sharelet') },
    });
    for (const part of parts) part.register?.(ctx);
  },
};
